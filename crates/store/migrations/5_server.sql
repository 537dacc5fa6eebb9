-- Like tokens, links and browsers' cookies are known only by their hashes.
CREATE TABLE login_links (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    scope TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE logins (
    hash TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE pull_requests (
    id TEXT PRIMARY KEY, -- the forge's host, the repository's id and the number
    request TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE pull_request_items (
    key TEXT NOT NULL,
    request_id TEXT NOT NULL,
    PRIMARY KEY (key, request_id)
) WITHOUT ROWID;

-- A board's columns are counted and filled from this alone.
CREATE INDEX items_by_state ON items (project, category, state, rank, number, level)
    WHERE finished_at IS NULL AND visibility <> 'gone';
CREATE INDEX events_planned ON events (id) WHERE kind = 'planned';
