export const VERSION_2 = `
ALTER TABLE assignments ADD COLUMN kept TEXT NOT NULL DEFAULT '[]';

ALTER TABLE chats ADD COLUMN overrides TEXT NOT NULL DEFAULT '{}';
ALTER TABLE groups ADD COLUMN overrides TEXT NOT NULL DEFAULT '{}';
ALTER TABLE groups ADD COLUMN pausedByModel INTEGER NOT NULL DEFAULT 0;
UPDATE groups SET settings = json_set(settings, '$.stopAtBudget', json('true')) WHERE settings ->> 'tokenBudget' = 0;

-- The sessions still in use, whose /model and /permission now belong to their chat or member.
CREATE TABLE unreadLogs (id TEXT PRIMARY KEY) STRICT;
INSERT INTO unreadLogs SELECT id FROM sessions WHERE state = 'ready' AND (
  kind IN ('chat', 'control', 'member')
  OR seat IN (SELECT 'worker:' || id || ':' || sessions.agentId FROM works WHERE lastMessageId IS NULL)
  OR rowid IN (SELECT max(rowid) FROM sessions WHERE kind = 'captain' GROUP BY groupId)
);
UPDATE groups SET overrides = (
  SELECT json_group_object(agentId, json_object('model', json(model))) FROM (
    SELECT agentId, model, max(sessions.rowid) FROM sessions JOIN unreadLogs USING (id)
    WHERE groupId = groups.id AND chatId IS NULL AND model IS NOT NULL GROUP BY agentId
  )
);
UPDATE chats SET overrides = json_object('model', json(model)) FROM sessions
  WHERE sessions.id = sessionId AND model IS NOT NULL;
ALTER TABLE sessions DROP COLUMN model;

CREATE TABLE formerWordings (
  digest TEXT NOT NULL, memoryId TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE, PRIMARY KEY (digest, memoryId)
) STRICT, WITHOUT ROWID;
CREATE INDEX formerWordings_memory ON formerWordings (memoryId);

CREATE TABLE changedRuns (
  id TEXT PRIMARY KEY, groupId TEXT, agentId TEXT, seat TEXT NOT NULL, workspace TEXT NOT NULL, state TEXT NOT NULL,
  fileCount INTEGER NOT NULL, paths TEXT NOT NULL, skipped TEXT NOT NULL, snapshotFailure TEXT, trees TEXT,
  untold TEXT, createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX changedRuns_group ON changedRuns (groupId);
CREATE INDEX changedRuns_seat ON changedRuns (seat);
CREATE INDEX changedRuns_running ON changedRuns (state) WHERE state = 'running';
CREATE INDEX changedRuns_untold ON changedRuns (agentId) WHERE untold IS NOT NULL;
INSERT INTO changedRuns SELECT
  id, groupId, agentId, coalesce((SELECT seat FROM sessions WHERE id = sessionId), ''), workspace,
  iif(snapshots ->> 'undone', 'undone', 'available'),
  (SELECT count(DISTINCT path) FROM artifacts WHERE dispatchId = dispatches.id),
  (SELECT json_group_array(path) FROM (SELECT DISTINCT path FROM artifacts WHERE dispatchId = dispatches.id LIMIT 5)),
  '[]', NULL, json_remove(snapshots, '$.undone'), NULL, coalesce(startedAt, createdAt)
FROM dispatches WHERE workspace IS NOT NULL AND snapshots ->> 'after' <> snapshots ->> 'before' ORDER BY rowid;
ALTER TABLE dispatches DROP COLUMN snapshots;
UPDATE groups SET settings = json_set(settings, '$.passEnv', json('[]'));
CREATE INDEX messages_attached ON messages (groupId) WHERE attachments <> '[]';

UPDATE agents SET settings = json_insert(settings, '$.reasoningEffort', NULL);

UPDATE receipts SET pending = 0 WHERE pending;
DROP INDEX receipts_pending;

ALTER TABLE works ADD COLUMN chores TEXT NOT NULL DEFAULT '[]';
ALTER TABLE works ADD COLUMN deleted TEXT NOT NULL DEFAULT '[]';
UPDATE works SET status = 'completing' WHERE status = 'open' AND finalReport IS NOT NULL;
DROP INDEX works_current;
CREATE INDEX works_live ON works (groupId) WHERE status NOT IN ('completed', 'stopped');

ALTER TABLE dispatches RENAME COLUMN assignmentRevision TO attempt;
ALTER TABLE assignments ADD COLUMN attempt INTEGER NOT NULL DEFAULT 0;
ALTER TABLE assignments ADD COLUMN basis TEXT;
ALTER TABLE assignments ADD COLUMN escalation TEXT;
ALTER TABLE assignments ADD COLUMN undoneRuns TEXT NOT NULL DEFAULT '[]';
ALTER TABLE assignments ADD COLUMN undonePaths TEXT NOT NULL DEFAULT '[]';
ALTER TABLE assignments ADD COLUMN objections TEXT NOT NULL DEFAULT '[]';
ALTER TABLE assignments ADD COLUMN reviewedFiles TEXT;
ALTER TABLE assignments ADD COLUMN onBranch TEXT NOT NULL DEFAULT 'nothing';
UPDATE assignments SET attempt = revision, checkRun = json_set(checkRun, '$.command', coalesce("check", ''));
UPDATE dispatches SET attempt = (SELECT attempt FROM assignments WHERE id = assignmentId) WHERE state = 'queued';
UPDATE assignments SET state = 'pending' WHERE state = 'running' AND id NOT IN (
  SELECT assignmentId FROM dispatches WHERE state IN ('delivered', 'running') AND kind = 'assignment'
);
UPDATE assignments SET state = 'checking'
  WHERE state = 'reviewing' AND NOT accepted AND "check" IS NOT NULL AND checkRun ->> 'exitCode' IS NOT 0;
UPDATE assignments AS own SET basis = json_object('requirements', requirements, 'after', json((
  SELECT json_group_object(earlier.key, earlier.attempt) FROM json_each(own."after") AS named
  JOIN assignments AS earlier ON earlier.workId = own.workId AND earlier.key = named.value
))) WHERE state NOT IN ('draft', 'pending');
UPDATE assignments SET escalation = iif(
  id IN (SELECT assignmentId FROM dispatches WHERE unknownCalls <> '[]'), 'unknown-effects', 'repeats-spent'
) WHERE state = 'needs-human';
UPDATE assignments SET onBranch = iif(state = 'done', 'all', 'part')
  WHERE id IN (SELECT assignmentId FROM dispatches WHERE kind = 'merge' AND startedAt IS NOT NULL);

CREATE TABLE requests (
  id INTEGER PRIMARY KEY REFERENCES messages, groupId TEXT NOT NULL REFERENCES groups, workId TEXT REFERENCES works,
  state TEXT NOT NULL, dispatchId TEXT
) STRICT;
CREATE INDEX requests_open ON requests (groupId) WHERE state IN ('unread', 'unclassified', 'change');
INSERT INTO requests
  SELECT id, groupId, (SELECT id FROM works WHERE groupId = inputs.groupId AND lastMessageId IS NULL),
    iif(state = 'undelivered', 'unread', state), NULL FROM inputs;
INSERT OR IGNORE INTO requests
  SELECT sourceMessageId, groupId, workId, iif(workId IS NULL, 'answered', 'taken'), id FROM dispatches
  WHERE kind = 'captain' AND sourceMessageId IS NOT NULL AND (
    id IN (SELECT dispatchId FROM tasks)
    OR discussionId IN (SELECT discussionId FROM routineRuns WHERE state = 'running')
  );
ALTER TABLE tasks ADD COLUMN requestId INTEGER REFERENCES requests;
UPDATE tasks SET dispatchId = NULL, requestId = run.sourceMessageId FROM dispatches AS run
  WHERE run.id = tasks.dispatchId AND run.kind = 'captain' AND run.sourceMessageId IS NOT NULL;
ALTER TABLE routineRuns ADD COLUMN requestId INTEGER REFERENCES requests;
UPDATE routineRuns SET requestId = (
  SELECT max(requests.id) FROM requests JOIN messages USING (id)
  JOIN discussions ON discussions.id = routineRuns.discussionId AND discussions.groupId = requests.groupId
  WHERE author ->> 'via' LIKE 'routine:%'
) WHERE state = 'running' AND discussionId IN (SELECT discussionId FROM dispatches WHERE kind = 'captain');

CREATE TABLE inboxes (
  id TEXT PRIMARY KEY, groupId TEXT NOT NULL REFERENCES groups, workId TEXT REFERENCES works, captain TEXT NOT NULL,
  notes TEXT NOT NULL, mandate INTEGER NOT NULL
) STRICT;
INSERT INTO inboxes SELECT coalesce(works.id, groups.id), groups.id, works.id,
  coalesce(
    (SELECT json_object('is', 'called', 'messageId', sourceMessageId, 'free', json('false')) FROM dispatches
      WHERE groupId = groups.id AND endedAt IS NULL AND kind = 'captain' AND state = 'queued'),
    iif(stall IS NULL, '{"is":"idle"}', json_object('is', 'halted', 'cause', 'failed', 'reason', json(stall)))
  ),
  (SELECT json_group_array(json_object(
    'text', text, 'weight', iif(urgent, 'decision', 'news'), 'read', json(iif(dispatchId IS NULL, 'false', 'true'))
  )) FROM tidings WHERE groupId = groups.id),
  0
  FROM groups LEFT JOIN works ON works.groupId = groups.id AND works.lastMessageId IS NULL;
DROP TABLE inputs;
DROP TABLE tidings;
ALTER TABLE groups DROP COLUMN stall;

ALTER TABLE dispatches RENAME COLUMN verdict TO forcedOutcome;
ALTER TABLE dispatches ADD COLUMN joinedId TEXT;
UPDATE dispatches SET joinedId = followsId, followsId = NULL WHERE followsId IS NOT NULL AND kind = 'message';
CREATE TABLE runUsage (
  dispatchId TEXT NOT NULL, groupId TEXT NOT NULL, agentId TEXT NOT NULL, model TEXT NOT NULL,
  calls INTEGER NOT NULL, metered INTEGER NOT NULL, declined INTEGER NOT NULL, input INTEGER NOT NULL,
  cached INTEGER NOT NULL, output INTEGER NOT NULL, toolCalls INTEGER NOT NULL, runMs INTEGER NOT NULL,
  PRIMARY KEY (dispatchId, agentId, model)
) STRICT, WITHOUT ROWID;

UPDATE chats SET title = '' FROM groups WHERE groups.id = chats.groupId AND title = settings ->> 'name';
ALTER TABLE messages ADD COLUMN replyTo TEXT;

ALTER TABLE messages ADD COLUMN about TEXT;
CREATE INDEX dispatches_source ON dispatches (sourceMessageId) WHERE sourceMessageId IS NOT NULL;
`
