-- Where a mirror comes from, as JSON. A mirror with none was stored when all were Jira's.
ALTER TABLE projects ADD COLUMN source TEXT;
