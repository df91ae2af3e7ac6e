-- The file that each cube was last applied from, secrets included.
CREATE TABLE cube_file (
    cube_id   TEXT PRIMARY KEY REFERENCES cube (id) ON DELETE CASCADE,
    revision  BIGINT NOT NULL, -- goes up when the body changes
    author_id TEXT   NOT NULL, -- the user who last applied it
    body      TEXT   NOT NULL  -- JSON of CubeFiles.Source
);
