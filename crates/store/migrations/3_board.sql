-- Started items that agents hold, and when the holder was last heard from.
CREATE TABLE claims (
    key TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    heard_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE attachments (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    size INTEGER NOT NULL,
    content TEXT NOT NULL -- base64
);
CREATE INDEX attachments_by_key ON attachments (key, name);

CREATE INDEX events_learned ON events (id) WHERE kind = 'learned';
