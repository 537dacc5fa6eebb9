-- A board at a mirror's source, as JSON.
CREATE TABLE boards (
    id INTEGER PRIMARY KEY,
    board TEXT NOT NULL
);

-- What each board's filter finds, whether or not we hold the item.
CREATE TABLE board_items (
    board_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    project TEXT NOT NULL,
    PRIMARY KEY (board_id, key)
) WITHOUT ROWID;
CREATE INDEX board_items_by_key ON board_items (key);

-- The keys and states of issues in projects that nobody named.
CREATE TABLE glimpses (
    key TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    parent TEXT,
    sprints TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX glimpses_by_parent ON glimpses (parent) WHERE parent IS NOT NULL;
