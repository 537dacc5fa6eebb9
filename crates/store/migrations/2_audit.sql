-- One row for each report of each run, or for a run that gave none. Holds no ticket text.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    project TEXT,
    sprint_id INTEGER,
    sprint TEXT,
    as_of INTEGER NOT NULL,
    working_day TEXT,
    tickets INTEGER NOT NULL,
    blockers INTEGER NOT NULL,
    channel TEXT,
    model TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    detail TEXT
);
CREATE INDEX runs_by_project ON runs (project, as_of);
