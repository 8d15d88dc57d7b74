ALTER TABLE `social_publications` ADD `first_published_at` integer;--> statement-breakpoint
ALTER TABLE `social_publications` ADD `dismissed_at` integer;--> statement-breakpoint
CREATE INDEX `social_publications_revised` ON `social_publications` (`changed_at`,`first_published_at`,`status`,`account_id`) WHERE "social_publications"."first_published_at" is not null;--> statement-breakpoint
CREATE INDEX `social_publications_omissions` ON `social_publications` (`changed_at`) WHERE "social_publications"."status" = 'published' and "social_publications"."reason" is not null;