-- What shows that a partition's log is still the one that was read. Null until a record has been counted.
ALTER TABLE stream_partition ADD COLUMN leader_epoch INTEGER;
ALTER TABLE stream_partition ADD COLUMN last_record BIGINT;
ALTER TABLE stream_partition ADD COLUMN last_checksum BIGINT;
ALTER TABLE stream_partition ADD COLUMN latest_timestamp BIGINT;

-- The latest run whose Flink job a user submitted. While it is the stream's run, the coordinator submits none.
ALTER TABLE stream ADD COLUMN run_by_hand BIGINT;
