import * as z from 'zod';

const findingSchema = z.object({
  check: z.string().describe('The name of the check, such as "bot token" or "account sky"'),
  status: z.enum(['ok', 'warning', 'problem']).describe('A problem stops something from working; a warning does not'),
  detail: z.string(),
  fix: z.string().nullable().describe('Null if the status is ok'),
});

export const diagnosisSchema = z.object({
  ok: z.boolean().describe('False if any check found a problem. Warnings do not count'),
  checks: z.array(findingSchema),
});

export type Finding = z.output<typeof findingSchema>;
export type Diagnosis = z.output<typeof diagnosisSchema>;

/** `value` is the data that the check fetched, and is absent if the check failed. */
export interface CheckResult<T> {
  finding: Finding;
  value?: T;
}

export function createOkFinding(check: string, detail: string): Finding {
  return { check, status: 'ok', detail, fix: null };
}

export function createWarningFinding(check: string, detail: string, fix: string): Finding {
  return { check, status: 'warning', detail, fix };
}

export function createProblemFinding(check: string, detail: string, fix: string): Finding {
  return { check, status: 'problem', detail, fix };
}

export function createDiagnosis(checks: Finding[]): Diagnosis {
  return { ok: checks.every(({ status }) => status !== 'problem'), checks };
}
