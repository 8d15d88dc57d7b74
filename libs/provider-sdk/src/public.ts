/* The package export `tgmirror/provider`. */

export {
  type Clock,
  type FileContent,
  getContentSize,
  readContent,
  type TemporaryFiles,
} from '@tgmirror/base';
export type { BaseAccount } from '@tgmirror/config';
export {
  type FormFile,
  getHeader,
  type Http,
  type HttpRequest,
  type HttpResponse,
  type HttpResult,
  parseResponseJson,
} from '@tgmirror/http';
export type { MediaFile, MediaLimits } from '@tgmirror/media';
export type { Facet, Format, Part, PartMedia } from '@tgmirror/post';
export * from './conformance/index.ts';
export type {
  AccountAnswers,
  AccountSetup,
  PluginProviderDefinition as ProviderDefinition,
  ProviderModule,
  SetupPrompter,
  ValuePrompt,
} from './definition.ts';
export * from './login.ts';
export type * from './oauth.ts';
export * from './outcome.ts';
export * from './processing.ts';
export type * from './provider.ts';
export * from './responses.ts';
