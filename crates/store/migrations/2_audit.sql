-- One row for each report of each run, for a run that gave none, or for a question. Holds no ticket text.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    command TEXT NOT NULL,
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
    cost INTEGER, -- millionths of a dollar
    steps TEXT NOT NULL,
    note TEXT,
    outcome TEXT NOT NULL,
    detail TEXT
);
CREATE INDEX runs_by_project ON runs (project, as_of);

CREATE TABLE spend (
    month TEXT NOT NULL,
    model TEXT NOT NULL,
    calls INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost INTEGER,
    PRIMARY KEY (month, model)
) WITHOUT ROWID;

CREATE TABLE budget_alerts (
    month TEXT NOT NULL,
    budget TEXT NOT NULL,
    PRIMARY KEY (month, budget)
) WITHOUT ROWID;
