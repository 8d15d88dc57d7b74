import type { AccountSetup, ValuePrompt } from '@tgmirror/provider-sdk';
import { DEFAULT_DAILY_BUDGET, DEFAULT_PRICES } from './account-schema.ts';

const EXAMPLE_POSTS_PER_MONTH = 300;

const BUDGET_PROMPT: ValuePrompt<number> = {
  question: 'Most US dollars to spend in a day; past it, posts wait',
  defaultAnswer: String(DEFAULT_DAILY_BUDGET),
  parse: (answer) => Number(/^\$?(\d{1,6}(?:\.\d+)?)$/.exec(answer)?.[1]) || undefined,
  errorMessage: 'Enter a number above 0, such as 2.50.',
};

const formatMonthlyCost = (price: number): string => `$${(price * EXAMPLE_POSTS_PER_MONTH).toFixed(2)}`;

export const setup: AccountSetup = {
  urlOptionHelp: "An X API to use instead of X's own",
  fieldLabels: { client_id: 'Client ID', client_secret: 'Client Secret', daily_budget: 'Daily budget' },
  async promptAccount(prompter, url) {
    const { post, post_with_url: postWithUrl } = DEFAULT_PRICES;
    prompter.print(
      `X charges $${post} for a post, and $${postWithUrl.toFixed(2)} for one that contains a link. ` +
        'Each part of a thread is a post.',
      `Ten posts a day cost ${formatMonthlyCost(post)} a month, or ${formatMonthlyCost(postWithUrl)} if all have links. ` +
        'Logging in costs about $0.02.',
    );
    const daily_budget = await prompter.promptValue(BUDGET_PROMPT);
    const client_id = await prompter.promptText('Client ID');
    const client_secret = await prompter.promptSecret('Client Secret; empty for a public client');
    return { settings: { url, client_id, daily_budget }, secrets: { ...(client_secret && { client_secret }) } };
  },
};
