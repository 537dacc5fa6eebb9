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
    source_id TEXT,
    -- How many of its blockers are unfinished, so that ready work is found without visiting blocked work.
    open_blockers INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX items_by_number ON items (project, number);
CREATE INDEX items_by_source ON items (source_id) WHERE source_id IS NOT NULL;
CREATE INDEX items_by_parent ON items (parent) WHERE parent IS NOT NULL;
CREATE INDEX items_open ON items (project, rank, number, visibility) WHERE finished_at IS NULL;
CREATE INDEX items_finished ON items (project, finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX items_by_assignee ON items (assignee, project, category, updated_at)
    WHERE finished_at IS NULL AND assignee IS NOT NULL;
CREATE INDEX items_under_way ON items (project, state) WHERE category = 'in_progress';
CREATE INDEX items_ready ON items (project, rank, number, type, level)
    WHERE category = 'proposed' AND assignee IS NULL AND open_blockers = 0;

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

-- The items that each is linked to as blocked by; follows from `items.links`.
CREATE TABLE blockers (
    item_id INTEGER NOT NULL,
    blocker TEXT NOT NULL,
    PRIMARY KEY (item_id, blocker)
) WITHOUT ROWID;
CREATE INDEX blockers_by_blocker ON blockers (blocker);

-- A row for each item, under its id, and one for each comment, under the negative of its id.
-- sqlite: CREATE VIRTUAL TABLE search USING fts5 (title, body, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
-- sqlite: INSERT INTO search (search, rank) VALUES ('secure-delete', 1), ('rank', 'bm25(10, 1)');
-- postgres: CREATE TABLE search (rowid INTEGER PRIMARY KEY, title text NOT NULL, body text NOT NULL,
-- postgres:     words tsvector GENERATED ALWAYS AS (
-- postgres:         setweight(to_tsvector('english', regexp_replace(title, '[[:punct:]]', ' ', 'g')), 'A') ||
-- postgres:         to_tsvector('english', regexp_replace(left(body, 250000), '[[:punct:]]', ' ', 'g'))) STORED);
-- postgres: CREATE INDEX search_words ON search USING GIN (words);
