-- The tables and views of each project that has any. The body is JSON of Declarations, secrets included.
CREATE TABLE declarations (
    project TEXT PRIMARY KEY,
    body    TEXT NOT NULL
);
