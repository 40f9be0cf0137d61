export const VERSION_3 = `
CREATE TABLE notifiers (
  id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, url TEXT NOT NULL, secret TEXT, events TEXT NOT NULL,
  language TEXT NOT NULL, pageUrl TEXT, failure TEXT
) STRICT;

UPDATE groups SET settings = json_set(
  settings, '$.checks', json('[]'), '$.carry', NULL, '$.setup', '', '$.protect', json('[]'),
  '$.needsAcceptance', json('false')
);
ALTER TABLE works ADD COLUMN project TEXT NOT NULL
  DEFAULT '{"checks":[],"carry":null,"setup":"","protect":[],"needsAcceptance":false}';
ALTER TABLE works ADD COLUMN ownChecks TEXT NOT NULL DEFAULT '[]';
ALTER TABLE works ADD COLUMN proof TEXT;
ALTER TABLE works ADD COLUMN round INTEGER NOT NULL DEFAULT 0;
ALTER TABLE works ADD COLUMN failedProofs INTEGER NOT NULL DEFAULT 0;

ALTER TABLE libraryFiles ADD COLUMN warning TEXT;
CREATE INDEX libraryFiles_name ON libraryFiles (libraryId, name);
CREATE TABLE filesToReadAgain (id TEXT PRIMARY KEY REFERENCES libraryFiles ON DELETE CASCADE) STRICT;
INSERT INTO filesToReadAgain SELECT id FROM libraryFiles;
`
