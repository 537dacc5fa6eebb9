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

-- Days on which a person is away, both ends included.
CREATE TABLE absences (
    person TEXT NOT NULL,
    first_day TEXT NOT NULL,
    last_day TEXT NOT NULL,
    PRIMARY KEY (person, first_day)
) WITHOUT ROWID;

-- Items that the standup does not ask about, up to and including a day.
CREATE TABLE snoozes (
    key TEXT PRIMARY KEY,
    last_day TEXT NOT NULL,
    note TEXT,
    actor TEXT NOT NULL,
    at INTEGER NOT NULL
) WITHOUT ROWID;
-- The projects that a token or a link may see, as JSON. Null is all of them.
ALTER TABLE tokens ADD COLUMN sight TEXT NOT NULL DEFAULT 'null';
ALTER TABLE login_links ADD COLUMN sight TEXT NOT NULL DEFAULT 'null';

-- A run for a whole project names no team.
ALTER TABLE runs ADD COLUMN team_id TEXT;
ALTER TABLE runs ADD COLUMN team TEXT;
-- What a posted standup listed and asked about, as JSON with no ticket text.
ALTER TABLE runs ADD COLUMN memory TEXT;

-- Each standup as it was posted, as JSON.
CREATE TABLE standups (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    team_id TEXT,
    team TEXT NOT NULL,
    day TEXT NOT NULL,
    report TEXT NOT NULL
);
CREATE INDEX standups_by_day ON standups (project, day);
-- What the source's reader remembers of a board between visits, as JSON.
ALTER TABLE boards ADD COLUMN notes TEXT;
-- The local team whose sprint it is. Those that a runner made are its team's.
ALTER TABLE sprints ADD COLUMN team TEXT;
UPDATE sprints SET team = (SELECT MAX(team) FROM documents
    WHERE documents.project = sprints.project AND kind = 'run' AND documents.name = sprints.name);
CREATE INDEX sprints_of_teams ON sprints (project, team) WHERE team IS NOT NULL;
