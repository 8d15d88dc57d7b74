ALTER TABLE `alerts` ADD `code` text;--> statement-breakpoint
-- The headline was the grouping key, so it remains the key of the rows that exist. A change of state replaces it.
UPDATE `alerts` SET `code` = `headline`;--> statement-breakpoint
-- Both columns change together: an alert is sent again if `state` differs from `told_state` or from its observed value.
UPDATE `alerts` SET
  `state` = replace(`state`, 'paused by the ', 'paused-by-'),
  `told_state` = replace(`told_state`, 'paused by the ', 'paused-by-')
WHERE `kind` = 'account';--> statement-breakpoint
DELETE FROM `alert_marks` WHERE `name` LIKE 'told:%';
