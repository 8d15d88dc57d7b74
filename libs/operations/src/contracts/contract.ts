import type * as z from 'zod';

/** The public description of one operation. The CLI, the HTTP API and the library's types are derived from it. */
export interface OperationContract<Input extends z.ZodType = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  summary: string;
  /** The path is relative to `/v1`. A GET reads its input from the query string, a POST from a JSON body. */
  route: `${'GET' | 'POST'} /${string}`;
  /** A strict object with snake_case keys. Every call is validated against it. */
  input: Input;
  /** Types and documents the snake_case JSON result. Results are not validated at run time. */
  output: Output;
}

export const defineContract = <Input extends z.ZodType, Output extends z.ZodType>(
  contract: OperationContract<Input, Output>,
): OperationContract<Input, Output> => contract;
