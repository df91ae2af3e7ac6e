-- Runs of a partition's offsets, and the event times in each; see StreamBlock.
CREATE TABLE stream_block (
    cube_id     TEXT    NOT NULL REFERENCES stream (cube_id) ON DELETE CASCADE,
    number      INTEGER NOT NULL,
    from_offset BIGINT  NOT NULL,
    to_offset   BIGINT  NOT NULL,
    records     BIGINT  NOT NULL,
    bytes       BIGINT  NOT NULL,
    times       TEXT    NOT NULL, -- the bounds of its ranges, joined by commas
    from_time   BIGINT  NOT NULL,
    to_time     BIGINT  NOT NULL,
    latest      BIGINT  NOT NULL,
    rejected    TEXT,
    skipped     BOOLEAN NOT NULL,
    PRIMARY KEY (cube_id, number, from_offset)
);

-- Times of which a stream or its topic lacks events; see StreamGaps.
CREATE TABLE stream_gap (
    cube_id   TEXT   NOT NULL REFERENCES stream (cube_id) ON DELETE CASCADE,
    kind      TEXT   NOT NULL,
    from_time BIGINT NOT NULL,
    to_time   BIGINT NOT NULL,
    PRIMARY KEY (cube_id, kind, from_time)
);

-- What a stream had read before it kept blocks: the offsets below this one.
ALTER TABLE stream_partition ADD COLUMN unindexed_to BIGINT NOT NULL DEFAULT 0;
UPDATE stream_partition SET unindexed_to = next_offset;

-- This version of the cube has counted all that the topic had at this time, in epoch milliseconds.
ALTER TABLE stream ADD COLUMN as_of BIGINT;
ALTER TABLE stream ADD COLUMN as_of_version BIGINT;
