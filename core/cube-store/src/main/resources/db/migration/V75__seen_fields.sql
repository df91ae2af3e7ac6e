-- The fields that were looked for in records without a schema, and whether any record has had each.
CREATE TABLE seen_field (
    cube_id TEXT    NOT NULL REFERENCES cube (id) ON DELETE CASCADE,
    source  TEXT    NOT NULL, -- STREAM or BATCH
    field   TEXT    NOT NULL, -- a hash of the table's name and the field
    seen    BOOLEAN NOT NULL,
    PRIMARY KEY (cube_id, source, field)
);
