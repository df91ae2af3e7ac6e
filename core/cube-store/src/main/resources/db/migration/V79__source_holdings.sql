-- The periods that a file of a cube's batch source has rows of.
CREATE TABLE source_file (
    cube_id TEXT NOT NULL REFERENCES cube (id) ON DELETE CASCADE,
    file_id TEXT NOT NULL, -- a hash of the file's version and of how the cube reads its times
    body    TEXT NOT NULL,
    PRIMARY KEY (cube_id, file_id)
);

-- What all those files add up to, as of the last listing.
CREATE TABLE source_holdings (
    cube_id   TEXT   NOT NULL PRIMARY KEY REFERENCES cube (id) ON DELETE CASCADE,
    listed_ms BIGINT NOT NULL,
    body      TEXT   NOT NULL
);
