import { UserError } from '@tgmirror/base';
import {
  getAttachment,
  isRejectedWith,
  type Message,
  type TelegramOutcome,
  unwrapTelegramOutcome,
} from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import { recordSentMessages } from './sent-messages.ts';
import { resolveMessageTarget } from './target.ts';
import { checkTextLength } from './text.ts';

export async function editMessage(
  context: OperationContext,
  { text, parse_mode, ...input }: ParsedInput<'edit'>,
): Promise<OperationResult<'edit'>> {
  const { ref, params, stored } = resolveMessageTarget(context, input.ref);
  if (stored?.forward_origin) throw new UserError('invalid', `${ref} is a forward, and those cannot be edited.`);
  // Telegram removes the buttons unless they are sent again.
  const common = { ...params, parse_mode, reply_markup: stored?.reply_markup };
  const editText = (): Promise<TelegramOutcome<Message | true>> => {
    checkTextLength('text', text, parse_mode);
    const link_preview_options = stored?.link_preview_options;
    return context.getTelegramClient().call('editMessageText', { ...common, text, link_preview_options });
  };
  const editCaption = (): Promise<TelegramOutcome<Message | true>> => {
    checkTextLength('caption', text, parse_mode);
    const show_caption_above_media = stored?.show_caption_above_media;
    return context
      .getTelegramClient()
      .call('editMessageCaption', { ...common, caption: text, show_caption_above_media });
  };

  let outcome = await (stored && (getAttachment(stored) || stored.paid_media) ? editCaption() : editText());
  if (isRejectedWith(outcome, /no text in the message/i)) outcome = await editCaption();
  if (isRejectedWith(outcome, /not modified/i)) return { ref, changed: false, warning: null };
  const edited = unwrapTelegramOutcome(outcome);
  const sent = edited === true ? { ref, warning: null } : await recordSentMessages(context, [edited]);
  return { ref: sent.ref, changed: true, warning: sent.warning };
}
