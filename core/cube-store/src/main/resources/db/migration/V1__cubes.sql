-- Cubes and segments are JSON of CubeModel and Segment; a change to either needs a migration.
CREATE TABLE cube (
    id         TEXT PRIMARY KEY,
    name       TEXT   NOT NULL UNIQUE, -- in lower case
    model      TEXT   NOT NULL,
    definition BIGINT NOT NULL,
    version    BIGINT NOT NULL,
    lookups    TEXT   NOT NULL
);

CREATE TABLE segment (
    id      TEXT PRIMARY KEY,
    cube_id TEXT NOT NULL REFERENCES cube (id) ON DELETE CASCADE,
    body    TEXT NOT NULL
);
CREATE INDEX segment_by_cube ON segment (cube_id);

-- Outlives its segment until it is collected, because a running query may still need it.
CREATE TABLE inline_part (
    part_key TEXT PRIMARY KEY,
    bytes    BYTEA NOT NULL
);

-- Files that collection has claimed. No commit may name one.
CREATE TABLE tombstone (
    part_key   TEXT PRIMARY KEY,
    created_ms BIGINT NOT NULL
);
