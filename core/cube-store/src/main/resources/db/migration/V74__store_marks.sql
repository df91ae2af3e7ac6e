-- The marks that this catalog has left in its stores; see StoreMarks. Left out of backups.
CREATE TABLE store_mark (
    term        TEXT PRIMARY KEY,  -- made up whenever a server becomes the coordinator
    database_id TEXT   NOT NULL,   -- tells this database from its copies
    last_number BIGINT NOT NULL
);
