-- A suspended stream is stopped only until its project may read its sources again.
ALTER TABLE stream ADD COLUMN suspended BOOLEAN NOT NULL DEFAULT FALSE;
