INSERT INTO store_identity VALUES (lower(hex(randomblob(16))));
