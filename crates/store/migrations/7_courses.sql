-- The course of each item that is not gone; follows from the item and its events. Postcard, in base64.
CREATE TABLE courses (
    item_id INTEGER PRIMARY KEY,
    course TEXT NOT NULL
);

CREATE INDEX items_by_update ON items (project, updated_at);
-- PostgreSQL would refuse an item whose releases outgrew an index entry.
-- sqlite: CREATE INDEX items_by_releases ON items (project, releases, finished_at, visibility) WHERE releases <> '[]';
