import type { ReactionTypeEmoji } from '@grammyjs/types';

// biome-ignore format: the formatter would put each of the 73 emoji on its own line
export const REACTION_EMOJI: readonly ReactionTypeEmoji['emoji'][] = [
  '👍', '👎', '❤', '🔥', '🥰', '👏', '😁', '🤔', '🤯', '😱', '🤬', '😢', '🎉', '🤩', '🤮', '💩',
  '🙏', '👌', '🕊', '🤡', '🥱', '🥴', '😍', '🐳', '❤‍🔥', '🌚', '🌭', '💯', '🤣', '⚡', '🍌', '🏆',
  '💔', '🤨', '😐', '🍓', '🍾', '💋', '🖕', '😈', '😴', '😭', '🤓', '👻', '👨‍💻', '👀', '🎃', '🙈',
  '😇', '😨', '🤝', '✍', '🤗', '🫡', '🎅', '🎄', '☃', '💅', '🤪', '🗿', '🆒', '💘', '🙉', '🦄',
  '😘', '💊', '🙊', '😎', '👾', '🤷‍♂', '🤷', '🤷‍♀', '😡',
];

/** Returns the reaction for `text`, or undefined if bots cannot set it. Telegram's emoji have no variation selector. */
export function parseReaction(text: string): ReactionTypeEmoji | undefined {
  const normalized = text.trim().replaceAll('\ufe0f', '');
  const emoji = REACTION_EMOJI.find((allowed) => allowed === normalized);
  return emoji && { type: 'emoji', emoji };
}
