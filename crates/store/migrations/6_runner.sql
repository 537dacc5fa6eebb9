-- What Agent Scrum keeps: sprints as they run, impediments, rulings, findings. Each is read whole.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    team TEXT NOT NULL,
    at INTEGER NOT NULL,
    is_open INTEGER NOT NULL,
    value TEXT NOT NULL
);
CREATE INDEX documents_by_name ON documents (project, kind, name);
CREATE INDEX documents_by_time ON documents (project, kind, is_open, at);

-- The sole right to merge into a repository's branch.
CREATE TABLE leases (
    target TEXT PRIMARY KEY,
    team TEXT NOT NULL,
    runner TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) WITHOUT ROWID;
