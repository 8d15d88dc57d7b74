export type {
  Chat,
  InlineKeyboardMarkup,
  Message,
  MessageEntity,
  ReactionTypeEmoji,
  Update,
  User,
} from '@grammyjs/types';
export * from './attachment.ts';
export * from './client.ts';
export * from './files.ts';
export * from './outcome.ts';
export * from './ref.ts';
export * from './source-key.ts';
export * from './telegram-files.ts';
export * from './update-kinds.ts';
export { Upload } from './upload.ts';
