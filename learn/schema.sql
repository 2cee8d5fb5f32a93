-- `position` is the order of loading. Ids are looked up by `id_hash`, which is far quicker to scan.
CREATE TABLE IF NOT EXISTS events ({columns}, position BIGINT, id_hash UBIGINT);

-- How much of each day of the log is in `events`.
CREATE TABLE IF NOT EXISTS loaded (
    day VARCHAR PRIMARY KEY, edition BIGINT, rolled_lines BIGINT, lines BIGINT, size BIGINT, checksum BIGINT
);

-- Transcripts as they stood when they were last imported.
CREATE TABLE IF NOT EXISTS imported (path_hash VARCHAR PRIMARY KEY, state VARCHAR);

-- Where calls were made, under the project's name as it was logged.
CREATE TABLE IF NOT EXISTS checkouts (project VARCHAR, root VARCHAR, first_call TIMESTAMP, PRIMARY KEY (project, root));

-- The logged names that `all_calls` has replaced by another.
CREATE TABLE IF NOT EXISTS aliases (alias VARCHAR, project VARCHAR);

-- For each project that the learner has searched: in which of its runs last, and how many calls it had then.
CREATE TABLE IF NOT EXISTS searched (project VARCHAR PRIMARY KEY, run BIGINT, calls BIGINT);
