-- Times are milliseconds since 1970. Lists and actors are JSON.

CREATE TABLE schema_version (version INTEGER NOT NULL);
INSERT INTO schema_version VALUES (0);

CREATE TABLE projects (
    key TEXT PRIMARY KEY,
    origin TEXT NOT NULL,
    site TEXT,
    time_zone TEXT,
    kanban INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE facts (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (project, name)
) WITHOUT ROWID;

CREATE TABLE sprints (
    project TEXT NOT NULL,
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    goal TEXT,
    state TEXT NOT NULL,
    starts_at INTEGER,
    ends_at INTEGER,
    closed_at INTEGER,
    PRIMARY KEY (project, id)
) WITHOUT ROWID;

CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    type TEXT NOT NULL,
    level TEXT NOT NULL,
    title TEXT NOT NULL,
    state TEXT NOT NULL,
    category TEXT NOT NULL,
    priority TEXT,
    urgency TEXT,
    points INTEGER, -- thousandths
    rank TEXT NOT NULL,
    assignee TEXT,
    parent TEXT,
    labels TEXT NOT NULL,
    due TEXT,
    releases TEXT NOT NULL,
    sprints TEXT NOT NULL,
    links TEXT NOT NULL,
    flagged INTEGER NOT NULL,
    visibility TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    -- The rest follows from the key and the events, and is here to be queried.
    project TEXT NOT NULL,
    number INTEGER NOT NULL,
    started_at INTEGER,
    finished_at INTEGER, -- NULL while the item is open
    state_since INTEGER NOT NULL,
    source_id TEXT
);
CREATE INDEX items_by_number ON items (project, number);
CREATE INDEX items_by_source ON items (source_id) WHERE source_id IS NOT NULL;
CREATE INDEX items_by_parent ON items (parent) WHERE parent IS NOT NULL;
CREATE INDEX items_open ON items (project, rank, number) WHERE finished_at IS NULL;
CREATE INDEX items_finished ON items (project, finished_at) WHERE finished_at IS NOT NULL;

-- Apart from items, so that scanning those stays quick.
CREATE TABLE descriptions (
    item_id INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);

-- Every sprint that an item is or ever was in; follows from the item and its events.
CREATE TABLE sprint_items (
    item_id INTEGER NOT NULL,
    project TEXT NOT NULL,
    sprint_id INTEGER NOT NULL,
    present INTEGER NOT NULL,
    PRIMARY KEY (item_id, sprint_id)
) WITHOUT ROWID;
CREATE INDEX sprint_items_by_sprint ON sprint_items (project, sprint_id, present);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    actor TEXT NOT NULL,
    change TEXT NOT NULL
);
CREATE INDEX events_by_item ON events (item_id, id);

CREATE TABLE comments (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX comments_by_item ON comments (item_id, id);
