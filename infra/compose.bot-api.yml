# Adds a local Bot API server to docker-compose.yml, for files over 20 MB. See docs/large-files.md.
x-bot-api-files: &bot-api-files # The server's files are readable only by its group, and `getFile` returns their absolute paths.
  group_add: ["101"]
  volumes: ["bot-api:/var/lib/telegram-bot-api:ro"]
  depends_on:
    bot-api: { condition: service_started }

services:
  bot-api:
    # Telegram publishes no image. This is the aiogram project's build of tdlib/telegram-bot-api.
    image: aiogram/telegram-bot-api:latest
    environment:
      TELEGRAM_API_ID: ${TELEGRAM_API_ID:?set it in .env}
      TELEGRAM_API_HASH: ${TELEGRAM_API_HASH:?set it in .env}
      TELEGRAM_LOCAL: "1"
    volumes: ["bot-api:/var/lib/telegram-bot-api"]
    restart: unless-stopped

  daemon: *bot-api-files
  worker: *bot-api-files

volumes:
  bot-api:
