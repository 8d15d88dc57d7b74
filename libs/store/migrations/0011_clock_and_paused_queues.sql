CREATE TABLE `clock_reference` (
	`id` integer PRIMARY KEY NOT NULL,
	`boot_id` text NOT NULL,
	`wall_ms` integer NOT NULL,
	`monotonic_ms` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `paused_queues` (
	`name` text PRIMARY KEY NOT NULL
);
