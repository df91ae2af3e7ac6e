-- The body is JSON of User. No column lets anyone sign in: tokens are kept only as hashes.
CREATE TABLE account (
    name             TEXT PRIMARY KEY,
    body             TEXT  NOT NULL,
    token_hash       TEXT  NOT NULL UNIQUE,
    scram_stored_key BYTEA NOT NULL,
    scram_server_key BYTEA NOT NULL
);

-- The body is JSON of Project. A project with no row has no limits and no allowed sources.
CREATE TABLE project (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE project_usage (
    project      TEXT   NOT NULL,
    day          TEXT   NOT NULL, -- yyyy-MM-dd in UTC
    queries      BIGINT NOT NULL,
    refused      BIGINT NOT NULL,
    query_micros BIGINT NOT NULL,
    rows_scanned BIGINT NOT NULL,
    jobs         BIGINT NOT NULL,
    job_millis   BIGINT NOT NULL,
    PRIMARY KEY (project, day)
);

-- Only ever appended to. The body is JSON of AuditLog.Entry.
CREATE TABLE audit (
    id      BIGINT PRIMARY KEY,
    project TEXT,
    body    TEXT NOT NULL
);
CREATE INDEX audit_by_project ON audit (project, id);
