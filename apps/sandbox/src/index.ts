export type { BlueskyAccount, BlueskyConfig, BlueskySettings } from './bluesky/account.ts';
export type { FakeBluesky } from './bluesky/bluesky.ts';
export type { RepoRecord } from './bluesky/lexicon.ts';
export type { FakeAccount, HistoryEntry, TimelineMedia, TimelinePost } from './core/account.ts';
export type { FakeServer } from './core/fake-server.ts';
export type {
  Fault,
  FaultRule,
  FaultRules,
  HeldRequest,
  HoldStage,
  LoggedRequest,
  RequestMatch,
} from './core/faults.ts';
export type { Operation } from './core/http-messages.ts';
export { startConsoleProxy } from './demo/console-proxy.ts';
export { DemoChannel } from './demo/demo-channel.ts';
export { type DemoPage, type DemoPageOptions, startDemoPage } from './demo/page.ts';
export { createSampleHistory, type HistoryStep, postRuleSamples, postSamples, SAMPLE_RULES } from './demo/samples.ts';
export type { DiscordAccount, DiscordConfig, DiscordMessage, DiscordSettings } from './discord/account.ts';
export { type DisplayedRange, displayContent } from './discord/content.ts';
export type { FakeDiscord } from './discord/discord.ts';
export type { MastodonAccount, MastodonConfig, MastodonSettings } from './mastodon/account.ts';
export type { IdempotencyMode } from './mastodon/idempotency.ts';
export type { MastodonLimits } from './mastodon/instance.ts';
export type { FakeMastodon } from './mastodon/mastodon.ts';
export { OffsetClock } from './offset-clock.ts';
export { createImage, createVideo, type ImageOptions } from './sample-media.ts';
export type { RouteSpec, Sandbox, SandboxConfig, SandboxOptions } from './sandbox.ts';
export { createSandboxConfig, startSandbox } from './sandbox.ts';
export { SteppingClock } from './stepping-clock.ts';
export type { ChatOptions, FakeChat, Membership } from './telegram/chat.ts';
export type { PostInput } from './telegram/content.ts';
export type { FileFailure, FileInput, FileSpec, StoredFile } from './telegram/files.ts';
export type { FakeTelegram } from './telegram/telegram.ts';
export type { XAccount, XApp, XConfig, XSettings } from './x/account.ts';
export type { FakeX } from './x/x.ts';
