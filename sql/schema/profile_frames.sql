CREATE TABLE profile_frames (
    function VARCHAR NOT NULL,  -- One row for each function in each profile, libraries' too
    path VARCHAR,
    line INTEGER,  -- Where it was seen most
    self_share DOUBLE NOT NULL,  -- Of the profile's weight, 0 to 1
    total_share DOUBLE NOT NULL,  -- With all that it calls
    samples BIGINT NOT NULL,  -- In the whole profile
    report VARCHAR NOT NULL,  -- An id in `reports`
    evidence evidence_pointer[] NOT NULL,
    defeaters defeater[] NOT NULL  -- `file_changed`, once the file differs from the one that the report saw
);
