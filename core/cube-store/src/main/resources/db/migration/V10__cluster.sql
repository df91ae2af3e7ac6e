-- These describe running servers, and are used only on PostgreSQL. Times are by the database's clock.
CREATE TABLE node (
    id          TEXT PRIMARY KEY,
    home        TEXT   NOT NULL, -- the machine and the folder
    body        TEXT   NOT NULL, -- JSON of Node
    expires_ms  BIGINT NOT NULL,
    oldest_read BIGINT NOT NULL  -- the oldest revision that its queries may be reading
);

-- One row. Its node is the active coordinator for as long as that node has not expired.
CREATE TABLE coordinator (
    epoch BIGINT NOT NULL, -- goes up whenever the lease changes hands
    node  TEXT
);
INSERT INTO coordinator (epoch) VALUES (0);

-- The latest changes, as JSON of Change, numbered without gaps.
CREATE TABLE journal (
    revision BIGINT PRIMARY KEY,
    body     TEXT NOT NULL
);

-- At most one row. AdminToken says how the token is sealed; one from the environment is not kept.
CREATE TABLE admin_token (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    token_hash TEXT NOT NULL,
    sealed     BYTEA
);
