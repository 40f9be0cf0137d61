export const VERSION_3 = `
CREATE TABLE notifiers (
  id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, url TEXT NOT NULL, secret TEXT NOT NULL,
  events TEXT NOT NULL, language TEXT NOT NULL, pageUrl TEXT NOT NULL, enabled INTEGER NOT NULL,
  cursor INTEGER NOT NULL, failures INTEGER NOT NULL, failure TEXT, restsUntil INTEGER NOT NULL
) STRICT;
CREATE TABLE outbox (
  id TEXT PRIMARY KEY, notifierId TEXT NOT NULL REFERENCES notifiers, letter TEXT NOT NULL, attempts INTEGER NOT NULL,
  dueAt INTEGER NOT NULL
) STRICT;
CREATE INDEX outbox_due ON outbox (notifierId, dueAt);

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

UPDATE groups SET settings = json_set(
  settings, '$.unattended', json('false'), '$.parallelWorks', 1, '$.workBudget', 20000000
);
ALTER TABLE works ADD COLUMN number INTEGER NOT NULL DEFAULT 0;
ALTER TABLE works ADD COLUMN position INTEGER NOT NULL DEFAULT 0;
ALTER TABLE works ADD COLUMN "after" TEXT REFERENCES works;
ALTER TABLE works ADD COLUMN sourceMessageId INTEGER;
ALTER TABLE works ADD COLUMN talkAfterId INTEGER NOT NULL DEFAULT 0;
ALTER TABLE works ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
ALTER TABLE works ADD COLUMN startedAt INTEGER;
ALTER TABLE works ADD COLUMN endedAt INTEGER;
UPDATE works SET number = counted.number, talkAfterId = coalesce(counted.talkAfterId, 0) FROM (
  SELECT id, row_number() OVER inGroup AS number, lag(lastMessageId) OVER inGroup AS talkAfterId FROM works
  WINDOW inGroup AS (PARTITION BY groupId ORDER BY rowid)
) AS counted WHERE counted.id = works.id;
UPDATE works SET createdAt = coalesce((SELECT min(createdAt) FROM dispatches WHERE workId = works.id), touchedAt);
UPDATE works SET startedAt = createdAt, endedAt = (SELECT createdAt FROM messages WHERE id = lastMessageId);
CREATE UNIQUE INDEX works_number ON works (groupId, number);
CREATE INDEX works_queued ON works (groupId, position) WHERE status = 'queued';
CREATE INDEX works_closed ON works (groupId, lastMessageId) WHERE status IN ('completed', 'stopped');
CREATE INDEX works_after ON works ("after") WHERE "after" IS NOT NULL;
ALTER TABLE discussions ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;
ALTER TABLE discussions ADD COLUMN tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE inboxes ADD COLUMN reminded INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notifications ADD COLUMN workId TEXT;
ALTER TABLE routineRuns ADD COLUMN workId TEXT;
ALTER TABLE messages ADD COLUMN workId TEXT;
CREATE INDEX messages_thread ON messages (workId) WHERE workId IS NOT NULL;
UPDATE messages SET workId = dispatches.workId FROM dispatches WHERE dispatches.id = dispatchId AND dispatches.workId IS NOT NULL;
UPDATE messages SET workId = requests.workId FROM requests WHERE requests.id = messages.id AND requests.workId IS NOT NULL;
CREATE INDEX requests_work ON requests (workId) WHERE workId IS NOT NULL;

ALTER TABLE dispatches ADD COLUMN fault TEXT;
ALTER TABLE messages ADD COLUMN leftOut INTEGER NOT NULL DEFAULT 0;
CREATE TABLE outages (
  id TEXT PRIMARY KEY, fault TEXT NOT NULL, since INTEGER NOT NULL, failures INTEGER NOT NULL, nextTryAt INTEGER NOT NULL
) STRICT;

-- A captain's seat is its work's or its group's, and with worktrees a member has one for each assignment.
UPDATE sessions SET seat = 'captain:' || coalesce(
  (SELECT id FROM works WHERE groupId = sessions.groupId AND status NOT IN ('completed', 'stopped')), groupId
) || ':' || agentId WHERE kind = 'captain' AND seat = 'captain:' || groupId || ':' || agentId || ':' || coalesce(
  (SELECT id FROM works WHERE groupId = sessions.groupId AND status IN ('completed', 'stopped') ORDER BY number DESC), ''
);
UPDATE sessions SET seat = seat || ':' || assignments.id FROM assignments JOIN works ON works.id = workId
  WHERE repository IS NOT NULL AND status NOT IN ('completed', 'stopped')
    AND seat = 'worker:' || workId || ':' || agentId AND profile ->> 'cwd' LIKE '%' || assignments.id;
UPDATE routines SET settings = json_set(settings, '$.asGoal', json('false'));
ALTER TABLE discussions ADD COLUMN announcedBudget INTEGER NOT NULL DEFAULT 0;

ALTER TABLE works DROP COLUMN applied;
ALTER TABLE works ADD COLUMN discarded INTEGER NOT NULL DEFAULT 0;
ALTER TABLE works ADD COLUMN landing TEXT NOT NULL
  DEFAULT '{"draft":null,"order":null,"commit":null,"failure":null,"remarks":[],"since":0}';
CREATE TABLE standings (
  id TEXT PRIMARY KEY REFERENCES works ON DELETE CASCADE, groupId TEXT NOT NULL, round INTEGER NOT NULL,
  workState TEXT NOT NULL, gitState TEXT, changed TEXT, heldBy TEXT
) STRICT;

ALTER TABLE failedSessions ADD COLUMN fault TEXT;
ALTER TABLE assignments ADD COLUMN setup TEXT;
ALTER TABLE discussions ADD COLUMN inTurn TEXT NOT NULL DEFAULT '[]';

ALTER TABLE routineRuns ADD COLUMN chatId TEXT;
UPDATE routineRuns SET chatId = (SELECT chatId FROM routines WHERE id = routineId)
  WHERE state <> 'skipped' AND discussionId IS NULL AND requestId IS NULL;
`
