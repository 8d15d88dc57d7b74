export interface ImportProgress {
  bytesRead: number;
  totalBytes: number;
  messages: number;
}

export interface ExportSource {
  /** `result.json`, or its directory. */
  path: string;
  /** The time zone of the computer that created the export. Only older exports need it. */
  timezone?: string;
}

export interface ImportOptions extends ExportSource {
  /** Called after each commit. */
  onProgress?: (progress: ImportProgress) => void;
}

export interface ImportSummary {
  chats: number;
  messages: number;
  /** The other messages were stored already, by the bot or from an export at least as new. */
  stored: number;
  /** Messages that Telegram Desktop could not export. */
  unsupported: number;
  files: number;
  missingFiles: number;
  inferredAlbums: number;
}
