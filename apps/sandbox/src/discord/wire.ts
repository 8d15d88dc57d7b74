import type { DiscordAccount, DiscordAttachment, DiscordMessage } from './account.ts';

const INCOMING_WEBHOOK_TYPE = 1;
const IS_SPOILER_FLAG = 1 << 3;

export function toWebhookJson({ id, name, guildId, channelId, token, config }: DiscordAccount): object {
  return {
    id,
    type: INCOMING_WEBHOOK_TYPE,
    guild_id: guildId,
    channel_id: channelId,
    name,
    avatar: null,
    application_id: null,
    token,
    url: config.webhook_url,
  };
}

export function toMessageJson({ id, name }: DiscordAccount, message: DiscordMessage): object {
  const profile = {
    avatar: null,
    discriminator: '0000',
    public_flags: 0,
    flags: 0,
    global_name: null,
    primary_guild: null,
  };
  return {
    id: message.id,
    type: 0,
    channel_id: message.channelId,
    webhook_id: id,
    author: { id, username: name, bot: true, ...profile },
    content: message.content,
    timestamp: new Date(message.createdAt).toISOString(),
    edited_timestamp: message.editedAt === undefined ? null : new Date(message.editedAt).toISOString(),
    attachments: message.attachments.map((attachment) => toAttachmentJson(message, attachment)),
    mention_everyone: message.pings.some((target) => target === 'everyone' || target === 'here'),
    mentions: [],
    mention_roles: [],
    embeds: [],
    components: [],
    flags: 0,
    pinned: false,
    tts: false,
  };
}

function toAttachmentJson({ channelId }: DiscordMessage, attachment: DiscordAttachment): object {
  const { id, filename, description, isSpoiler, file } = attachment;
  const url = `https://cdn.discordapp.com/attachments/${channelId}/${id}/${encodeURIComponent(filename)}`;
  const flags = isSpoiler ? IS_SPOILER_FLAG : undefined;
  return {
    id,
    filename,
    description,
    flags,
    size: file.bytes.length,
    content_type: file.mimeType,
    url,
    proxy_url: url,
  };
}
