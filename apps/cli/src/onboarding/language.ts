import { languageTag } from '@tgmirror/config';
import type { Prompter } from '../terminal/prompter.ts';

/** Resolves to undefined for an empty answer. The prompt is the last and optional, so piped input may end before it. */
export async function promptForLanguage(prompter: Prompter): Promise<string | undefined> {
  prompter.print(
    '',
    '6. The language',
    'Posts are tagged with it, and labels such as "Forwarded from" are written in it.',
  );
  try {
    const { data } = await prompter.promptValue({
      question: "The channel's language, such as en, uk or pt-BR (Enter for no tag and English labels)",
      parse: (answer) => {
        const result = languageTag.optional().safeParse(answer || undefined);
        return result.success ? result : undefined;
      },
      errorMessage: 'Enter a language tag, such as en, uk or pt-BR.',
    });
    return data;
  } catch (error) {
    if (error !== prompter.signal.reason) throw error;
    return undefined;
  }
}
