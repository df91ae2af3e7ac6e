CREATE TABLE dictionary (
    id          BIGINT  PRIMARY KEY,
    name        TEXT    NOT NULL UNIQUE,
    incarnation BIGINT  NOT NULL, -- a restore changes it
    shards      INTEGER NOT NULL
);

-- A shard numbers its values from 0. Snapshots hold those below `snapshotted`, and the log the rest.
CREATE TABLE dictionary_shard (
    dictionary_id BIGINT  NOT NULL REFERENCES dictionary (id) ON DELETE CASCADE,
    shard         INTEGER NOT NULL,
    epoch         BIGINT  NOT NULL, -- goes up whenever a process takes the shard
    size          BIGINT  NOT NULL,
    snapshotted   BIGINT  NOT NULL,
    PRIMARY KEY (dictionary_id, shard)
);

-- Either `bytes` or `blob_key` is set.
CREATE TABLE dictionary_log (
    dictionary_id  BIGINT  NOT NULL REFERENCES dictionary (id) ON DELETE CASCADE,
    shard          INTEGER NOT NULL,
    first_position BIGINT  NOT NULL,
    end_position   BIGINT  NOT NULL,
    bytes          BYTEA,
    blob_key       TEXT,
    PRIMARY KEY (dictionary_id, shard, first_position)
);

CREATE TABLE dictionary_snapshot (
    dictionary_id BIGINT  NOT NULL REFERENCES dictionary (id) ON DELETE CASCADE,
    shard         INTEGER NOT NULL,
    end_position  BIGINT  NOT NULL,
    blob_key      TEXT    NOT NULL,
    PRIMARY KEY (dictionary_id, shard, end_position)
);

-- The processes that share the shards between them. Empty where one server does everything.
CREATE TABLE dictionary_node (
    url        TEXT   PRIMARY KEY,
    expires_ms BIGINT NOT NULL
);
