-- The course of each item that is not gone; follows from the item and its events. Postcard, in base64.
CREATE TABLE courses (
    item_id INTEGER PRIMARY KEY,
    course TEXT NOT NULL
);

CREATE INDEX items_by_update ON items (project, updated_at);
CREATE INDEX items_by_due ON items (project, due) WHERE due IS NOT NULL;
CREATE INDEX items_started_unheld ON items (project, open_blockers) WHERE category = 'in_progress' AND assignee IS NULL;
-- PostgreSQL would refuse an item whose releases outgrew an index entry.
-- sqlite: CREATE INDEX items_by_releases ON items (project, releases, finished_at, visibility) WHERE releases <> '[]';

-- Filtering open work need not read whole rows, which lie scattered among finished ones.
-- sqlite: DROP INDEX items_open;
-- sqlite: CREATE INDEX items_open ON items (project, rank, number, visibility, started_at, level, type, state,
-- sqlite:     category, assignee, labels, releases, title) WHERE finished_at IS NULL;
