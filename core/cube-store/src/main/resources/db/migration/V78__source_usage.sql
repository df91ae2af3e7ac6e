ALTER TABLE project_usage ADD COLUMN source_bytes BIGINT NOT NULL DEFAULT 0; -- what queries read of files and topics
