import type { FakeRequest, Fields } from '../core/http-messages.ts';
import { createBadRequest } from './responses.ts';

/** A method's parameters, from the query string, a JSON body, or a form with JSON-encoded fields. */
export class Params {
  constructor(
    private readonly fields: Fields,
    private readonly request: FakeRequest,
  ) {}

  static fromRequest(request: FakeRequest): Params {
    return new Params({ ...Object.fromEntries(request.query), ...request.body }, request);
  }

  getString(name: string): string | undefined {
    return this.fields[name]?.toString();
  }

  getInteger(name: string): number | undefined {
    const value = Number.parseInt(this.getString(name) ?? '', 10);
    return Number.isNaN(value) ? undefined : value;
  }

  getBoolean(name: string): boolean {
    return /^(true|yes|1)$/i.test(this.getString(name) ?? '');
  }

  getJson<T = unknown>(name: string): T | undefined {
    const value = this.fields[name];
    try {
      return typeof value === 'string' ? JSON.parse(value) : (value as T | undefined);
    } catch {
      throw createBadRequest(`can't parse ${name} JSON object`);
    }
  }

  /** The parameters of an object inside this request. */
  createNested(fields: unknown): Params {
    return new Params(Object(fields), this.request);
  }

  /** Returns the file uploaded in the field `name`, or in the field that its `attach://` value references. */
  getUpload(name: string): { bytes: Buffer; fileName: string | undefined } | undefined {
    const value = this.fields[name];
    const field = typeof value === 'string' ? value.replace(/^attach:\/\//, '') : name;
    const bytes = this.request.body[field];
    return Buffer.isBuffer(bytes) ? { bytes, fileName: this.request.fileNames[field] } : undefined;
  }
}
