ALTER TABLE `social_accounts` RENAME COLUMN `borrowed_timestamp` TO `last_timestamp`;
