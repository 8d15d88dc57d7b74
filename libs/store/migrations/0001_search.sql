-- `words` holds a message's text and `facets` its chat, sender, hashtags and media, so one index answers any mix of them.
CREATE VIRTUAL TABLE `tg_search` USING fts5(
	words,
	facets,
	content = '',
	contentless_delete = 1,
	tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M* So'"
);
--> statement-breakpoint
CREATE VIRTUAL TABLE `tg_search_terms` USING fts5vocab(tg_search, instance);
