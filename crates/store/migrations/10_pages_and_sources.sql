-- Where a mirror comes from, and what its issues' addresses begin with.
ALTER TABLE projects ADD COLUMN source TEXT;
ALTER TABLE projects ADD COLUMN issue_address TEXT;
UPDATE projects SET source = 'Jira' WHERE origin = 'mirror';
-- Inside a comment's text the quotes are escaped, so only the field matches.
UPDATE proposals SET action = REPLACE(REPLACE(action, '{"in_jira":true', '{"source":"Jira"'), '{"in_jira":false', '{"source":null');

-- Why a change was proposed and, as JSON, why the last yes to it could not be carried out.
ALTER TABLE proposals ADD COLUMN reason TEXT;
ALTER TABLE proposals ADD COLUMN failure TEXT;
-- These two facts are kept for every source.
UPDATE facts SET name = 'releases' WHERE name = 'jira_releases';
UPDATE facts SET name = 'sync_failure' WHERE name = 'jira_failure';

-- Each run of an agent or a check, as JSON, and the stories that it was about.
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    sprint TEXT NOT NULL,
    job INTEGER NOT NULL,
    value TEXT NOT NULL
);
CREATE UNIQUE INDEX attempts_by_job ON attempts (project, sprint, job);
CREATE TABLE attempt_stories (
    key TEXT NOT NULL,
    attempt_id INTEGER NOT NULL,
    PRIMARY KEY (key, attempt_id)
) WITHOUT ROWID;

-- A diff's files, as JSON, and how many more it had. One that was stored earlier has neither.
ALTER TABLE story_diffs ADD COLUMN files TEXT;
ALTER TABLE story_diffs ADD COLUMN files_left_out INTEGER;
-- How many items have each type, label, assignee and so on, as JSON; follows from the items.
CREATE TABLE item_values (
    project TEXT NOT NULL,
    value TEXT NOT NULL,
    uses INTEGER NOT NULL,
    PRIMARY KEY (project, value)
) WITHOUT ROWID;
CREATE INDEX items_epics ON items (project, finished_at) WHERE level = 'epic';
-- sqlite: DROP INDEX items_open;
-- sqlite: CREATE INDEX items_open ON items (project, rank, number, visibility, started_at, level, type, state, category,
-- sqlite:     assignee, labels, releases, priority, urgency, points, due, parent, flagged, title) WHERE finished_at IS NULL;

-- Each person's named lists, as JSON. The owner and the name are in the one letter case that names are compared in.
CREATE TABLE saved_views (
    project TEXT NOT NULL,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (project, owner, name)
) WITHOUT ROWID;

-- The number of the comment whose earlier text this is.
ALTER TABLE versions ADD COLUMN comment INTEGER;

-- Who was mentioned, in which comment or else in the description. The text stays with the item.
CREATE TABLE mentions (
    id INTEGER PRIMARY KEY,
    recipient TEXT NOT NULL,
    recipient_kind TEXT,
    key TEXT NOT NULL,
    comment INTEGER,
    actor TEXT NOT NULL,
    at INTEGER NOT NULL,
    is_read INTEGER NOT NULL
);
CREATE INDEX mentions_by_recipient ON mentions (recipient, is_read, id);

-- The words are worked out by whoever writes them, so that an import can do many at once. They need no copy of the text.
-- postgres: DROP INDEX search_words;
-- postgres: ALTER TABLE search RENAME COLUMN words TO old_words;
-- postgres: ALTER TABLE search ADD COLUMN words tsvector;
-- postgres: UPDATE search SET words = old_words;
-- postgres: ALTER TABLE search DROP COLUMN old_words, DROP COLUMN title, DROP COLUMN body;
-- postgres: CREATE INDEX search_words ON search USING GIN (words);
