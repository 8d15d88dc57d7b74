-- Merging eight segments at a time, not four, rewrites each word less often, and a search hardly feels the difference.
INSERT INTO tg_search (tg_search, rank) VALUES ('automerge', 8);
