import type { HttpRequest } from '@tgmirror/http';

/** A file to upload. It is valid as any Bot API parameter of type InputFile. */
export class Upload {
  /** Telegram detects the type from the contents. */
  readonly mimeType = 'application/octet-stream';
  readonly name: string;
  readonly bytes: Buffer;

  constructor(name: string, bytes: Buffer) {
    this.name = name;
    this.bytes = bytes;
  }
}

/** Encodes `params` as JSON, or as a multipart form if they contain an Upload at any depth. */
export function encodeRequestBody(params: object): Pick<HttpRequest, 'json' | 'form'> {
  if (!containsUpload(params)) return { json: params };
  const form: NonNullable<HttpRequest['form']> = {};
  let attachmentCount = 0;
  const attachUpload = (_key: string, value: unknown): unknown => {
    if (!(value instanceof Upload)) return value;
    const field = `file${attachmentCount++}`;
    form[field] = value;
    return `attach://${field}`;
  };
  for (const [name, value] of Object.entries(params)) {
    form[name] = typeof value === 'string' || value instanceof Upload ? value : JSON.stringify(value, attachUpload);
  }
  return { form };
}

function containsUpload(value: unknown): boolean {
  return (
    value instanceof Upload ||
    (typeof value === 'object' && value !== null && Object.values(value).some(containsUpload))
  );
}
