-- The latest queries of each project. The body is JSON of QueryRecord.
CREATE TABLE query_history (
    id         TEXT PRIMARY KEY,
    project    TEXT   NOT NULL,
    shelf      TEXT   NOT NULL, -- SLOW, UNANSWERED or ORDINARY; each is bounded on its own
    user_name  TEXT   NOT NULL,
    user_id    TEXT   NOT NULL, -- a name can pass to another user
    started_ms BIGINT NOT NULL,
    body       TEXT   NOT NULL
);
CREATE INDEX query_history_by_shelf ON query_history (project, shelf, started_ms);
CREATE INDEX query_history_by_time ON query_history (started_ms);

-- Queries that have been open for a while, so that every server can list and cancel them.
CREATE TABLE running_query (
    id        TEXT PRIMARY KEY,
    seen_ms   BIGINT  NOT NULL, -- when its server last wrote the row
    cancelled BOOLEAN NOT NULL,
    body      TEXT    NOT NULL
);

-- The body is JSON of CubeUsage.
CREATE TABLE cube_usage (
    cube_id TEXT PRIMARY KEY REFERENCES cube (id) ON DELETE CASCADE,
    body    TEXT NOT NULL
);

-- The last day for which the health summary was sent.
CREATE TABLE health_summary (
    day TEXT PRIMARY KEY -- yyyy-MM-dd in UTC
);

-- So that a health check reads only the few reports that matter to it.
ALTER TABLE build_report ADD COLUMN compared_ms BIGINT NOT NULL DEFAULT 0; -- when it replaced rows; 0 if it did not
ALTER TABLE build_report ADD COLUMN held_back BOOLEAN NOT NULL DEFAULT FALSE;
