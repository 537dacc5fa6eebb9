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
