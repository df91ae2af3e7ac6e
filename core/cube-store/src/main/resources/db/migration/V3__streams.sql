CREATE TABLE stream (
    cube_id  TEXT PRIMARY KEY REFERENCES cube (id) ON DELETE CASCADE,
    state    TEXT   NOT NULL,
    error    TEXT,
    run      BIGINT NOT NULL DEFAULT 0, -- only the job of this run may commit
    topic_id TEXT,                      -- of the topic that the offsets belong to
    accepted BIGINT NOT NULL DEFAULT 0,
    filtered BIGINT NOT NULL DEFAULT 0,
    rejected BIGINT NOT NULL DEFAULT 0,
    late     BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE stream_partition (
    cube_id     TEXT    NOT NULL REFERENCES stream (cube_id) ON DELETE CASCADE,
    number      INTEGER NOT NULL,
    next_offset BIGINT  NOT NULL,
    epoch       INTEGER NOT NULL DEFAULT 0, -- the latest attempt, within the run, that claimed it
    PRIMARY KEY (cube_id, number)
);

-- The latest rejects, as JSON, numbered over the stream's whole life.
CREATE TABLE stream_reject (
    cube_id TEXT   NOT NULL REFERENCES stream (cube_id) ON DELETE CASCADE,
    number  BIGINT NOT NULL,
    body    TEXT   NOT NULL,
    PRIMARY KEY (cube_id, number)
);
