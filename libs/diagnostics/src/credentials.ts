/** Where the operator obtains a bot token. docs/setup.md has the full steps. */
export const BOT_TOKEN_ADVICE = 'In Telegram, send /newbot to @BotFather, or /token for a bot that you have.';
