CREATE TABLE `social_restore_gaps` (
	`since` integer NOT NULL,
	`until` integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE `social_publications` ADD `is_direct` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `social_publications` ADD `may_have_unrecorded_copy` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `social_routes` ADD `ended_at` integer;--> statement-breakpoint
ALTER TABLE `social_routes` ADD `is_restarted` integer DEFAULT false NOT NULL;--> statement-breakpoint
-- No route row has been deleted so far, so a publication without one was submitted directly to its account.
UPDATE social_publications SET is_direct = 1
WHERE (account_id, chat_id) NOT IN (
  SELECT account_id, chat_id FROM social_routes WHERE chat_id IS NOT NULL
  UNION
  SELECT account_id, migrated_to_chat_id FROM social_routes JOIN tg_chats ON tg_chats.id = chat_id
  WHERE migrated_to_chat_id IS NOT NULL
);
--> statement-breakpoint
UPDATE social_publications SET may_have_unrecorded_copy = 1 WHERE status = 'held' AND cause = 'restored';
--> statement-breakpoint
-- A forum's post now has a `topicId`: 1 is General, and 0 is an imported message's unknown topic.
UPDATE social_sources SET post = json_set(post, '$.topicId', coalesce((
  SELECT CASE
    WHEN payload ->> '$.is_topic_message' THEN payload ->> '$.message_thread_id'
    WHEN payload ->> '$.chat.is_forum' THEN 1
  END
  FROM tg_messages
  WHERE tg_messages.chat_id = social_sources.chat_id AND scope = '' AND tg_messages.message_id = social_sources.message_id
), 0))
WHERE chat_id IN (SELECT id FROM tg_chats WHERE payload ->> '$.is_forum');
