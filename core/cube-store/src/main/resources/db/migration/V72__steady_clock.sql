-- The state of SteadyClock. Left out of backups.
CREATE TABLE steady_clock (
    only_row   INTEGER PRIMARY KEY CHECK (only_row = 1),
    trusted_ms BIGINT NOT NULL,
    leap_ms    BIGINT NOT NULL,
    lasted_ms  BIGINT NOT NULL
);
