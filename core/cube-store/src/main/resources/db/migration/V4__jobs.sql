-- Bodies are JSON of the coordinator's records; a change to one needs a migration.
CREATE TABLE job (
    id         TEXT PRIMARY KEY,
    cube_id    TEXT   NOT NULL REFERENCES cube (id) ON DELETE CASCADE,
    created_ms BIGINT NOT NULL,
    active     BOOLEAN NOT NULL,
    request    TEXT   NOT NULL,
    body       TEXT   NOT NULL
);
CREATE INDEX job_by_cube ON job (cube_id, created_ms);

-- The last build of each period, published or held back.
CREATE TABLE build_report (
    cube_id     TEXT   NOT NULL REFERENCES cube (id) ON DELETE CASCADE,
    period_from BIGINT NOT NULL,
    body        TEXT   NOT NULL,
    PRIMARY KEY (cube_id, period_from)
);

-- The rows that a cube's last build was allowed to skip.
CREATE TABLE build_rejects (
    cube_id TEXT PRIMARY KEY REFERENCES cube (id) ON DELETE CASCADE,
    body    TEXT NOT NULL
);

CREATE TABLE disabled_cube (
    cube_id TEXT PRIMARY KEY REFERENCES cube (id) ON DELETE CASCADE
);

-- Up to when a cube's schedule has been acted on.
CREATE TABLE schedule_clock (
    cube_id    TEXT PRIMARY KEY REFERENCES cube (id) ON DELETE CASCADE,
    through_ms BIGINT NOT NULL
);
