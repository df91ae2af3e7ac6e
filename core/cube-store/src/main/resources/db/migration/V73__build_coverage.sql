-- Rows of a period that a build met in a partition for another time. Times are wall-clock microseconds.
CREATE TABLE stray_rows (
    cube_id        TEXT    NOT NULL REFERENCES cube (id) ON DELETE CASCADE,
    period_from    BIGINT  NOT NULL,
    period_to      BIGINT  NOT NULL,
    partition_from BIGINT  NOT NULL,
    partition_to   BIGINT  NOT NULL,
    in_slack       BOOLEAN NOT NULL,
    row_count      BIGINT  NOT NULL, -- 0 if they have gone since the period's build
    built          BOOLEAN NOT NULL, -- whether the period's last build met as many
    PRIMARY KEY (cube_id, period_from, partition_from, partition_to)
);

-- Times that a build has not finished, or finished without some rows, until a later one covers them.
CREATE TABLE incomplete_build (
    cube_id      TEXT   NOT NULL REFERENCES cube (id) ON DELETE CASCADE,
    job_id       TEXT   NOT NULL,
    range_from   BIGINT NOT NULL,
    range_to     BIGINT NOT NULL,
    skipped_rows BIGINT NOT NULL, -- by the job, in all its ranges; 0 for a range that is unfinished
    PRIMARY KEY (cube_id, job_id, range_from, skipped_rows)
);
