import * as z from 'zod';
import { defineContract } from './contract.ts';
import { emptyInput } from './fields.ts';

export const botContracts = {
  'bot.logout': defineContract({
    summary: 'Log the bot out of the server at telegram.api_url, before moving it to another',
    route: 'POST /bot/logout',
    input: emptyInput,
    output: z.object({ server: z.string().describe('The origin of telegram.api_url') }),
  }),
};
