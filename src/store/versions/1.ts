export const VERSION_1 = `
CREATE TABLE receipts (id TEXT PRIMARY KEY, digest TEXT NOT NULL, answer TEXT NOT NULL, pending INTEGER NOT NULL) STRICT;
CREATE INDEX receipts_pending ON receipts (pending) WHERE pending;
CREATE TABLE events (id INTEGER PRIMARY KEY, changes TEXT NOT NULL) STRICT;
CREATE TABLE settings (id TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE agents (
  id TEXT PRIMARY KEY, handleKey TEXT NOT NULL, settings TEXT NOT NULL, presetFingerprint TEXT NOT NULL,
  position INTEGER NOT NULL, deleted INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX agents_handle ON agents (handleKey) WHERE NOT deleted;

CREATE TABLE groups (
  id TEXT PRIMARY KEY, settings TEXT NOT NULL, paused INTEGER NOT NULL, archived INTEGER NOT NULL,
  unread INTEGER NOT NULL, stall TEXT, position INTEGER NOT NULL, updatedAt INTEGER NOT NULL
) STRICT;

CREATE TABLE chats (
  id TEXT PRIMARY KEY, agentId TEXT NOT NULL REFERENCES agents, groupId TEXT REFERENCES groups,
  sessionId TEXT NOT NULL, title TEXT NOT NULL, pinned INTEGER NOT NULL, archived INTEGER NOT NULL,
  unread INTEGER NOT NULL, position INTEGER NOT NULL, updatedAt INTEGER NOT NULL
) STRICT;
CREATE INDEX chats_group ON chats (groupId) WHERE groupId IS NOT NULL;

CREATE TABLE sessions (
  id TEXT PRIMARY KEY, seat TEXT NOT NULL, kind TEXT NOT NULL, agentId TEXT REFERENCES agents,
  groupId TEXT REFERENCES groups, chatId TEXT, parentId TEXT, seedId TEXT, profile TEXT NOT NULL, model TEXT,
  state TEXT NOT NULL, seenMessageId INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX sessions_seat ON sessions (seat) WHERE state <> 'retired';
CREATE INDEX sessions_member ON sessions (groupId, agentId);
CREATE INDEX sessions_adopted ON sessions (id) WHERE id NOT GLOB 'cohort-*';

CREATE TABLE messages (
  id INTEGER PRIMARY KEY, groupId TEXT NOT NULL REFERENCES groups, author TEXT NOT NULL, text TEXT NOT NULL,
  textZh TEXT, unfinished INTEGER NOT NULL, dispatchId TEXT, attachments TEXT NOT NULL, createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX messages_group ON messages (groupId);
CREATE INDEX messages_dispatch ON messages (dispatchId) WHERE dispatchId IS NOT NULL;
CREATE VIRTUAL TABLE messages_text USING fts5 (words, content = '');

CREATE TABLE discussions (
  id TEXT PRIMARY KEY, groupId TEXT NOT NULL REFERENCES groups, allowance INTEGER NOT NULL, used INTEGER NOT NULL,
  announced INTEGER NOT NULL, interrupted INTEGER NOT NULL
) STRICT;
CREATE INDEX discussions_interrupted ON discussions (groupId) WHERE interrupted;

CREATE TABLE dispatches (
  id TEXT PRIMARY KEY, groupId TEXT NOT NULL REFERENCES groups, agentId TEXT NOT NULL REFERENCES agents,
  discussionId TEXT NOT NULL REFERENCES discussions, kind TEXT NOT NULL, state TEXT NOT NULL,
  sourceMessageId INTEGER, depth INTEGER NOT NULL, free INTEGER NOT NULL, followsId TEXT, taskId TEXT,
  workId TEXT, assignmentId TEXT, assignmentRevision INTEGER, sessionId TEXT, workspace TEXT,
  inspectOnly INTEGER NOT NULL, handIn TEXT, verdict TEXT, reason TEXT, unknownCalls TEXT NOT NULL,
  toolLog TEXT NOT NULL, snapshots TEXT, modelCalls INTEGER NOT NULL, tokens INTEGER,
  createdAt INTEGER NOT NULL, startedAt INTEGER, endedAt INTEGER
) STRICT;
CREATE INDEX dispatches_group ON dispatches (groupId);
CREATE INDEX dispatches_open ON dispatches (groupId) WHERE endedAt IS NULL;
CREATE INDEX dispatches_unknown ON dispatches (groupId) WHERE unknownCalls <> '[]';
CREATE INDEX dispatches_discussion ON dispatches (discussionId);
CREATE INDEX dispatches_session ON dispatches (sessionId) WHERE sessionId IS NOT NULL;
CREATE INDEX dispatches_follows ON dispatches (followsId) WHERE followsId IS NOT NULL;
CREATE INDEX dispatches_task ON dispatches (taskId) WHERE taskId IS NOT NULL;
CREATE INDEX dispatches_work ON dispatches (workId) WHERE workId IS NOT NULL;

CREATE TABLE usage (
  groupId TEXT NOT NULL, hour INTEGER NOT NULL, agentId TEXT NOT NULL, model TEXT NOT NULL,
  calls INTEGER NOT NULL, metered INTEGER NOT NULL, declined INTEGER NOT NULL, input INTEGER NOT NULL,
  cached INTEGER NOT NULL, output INTEGER NOT NULL, toolCalls INTEGER NOT NULL, runMs INTEGER NOT NULL,
  PRIMARY KEY (hour, groupId, agentId, model)
) STRICT, WITHOUT ROWID;
CREATE INDEX usage_series ON usage (groupId, hour);

CREATE TABLE tasks (
  id TEXT PRIMARY KEY, groupId TEXT NOT NULL REFERENCES groups, messageId INTEGER, title TEXT NOT NULL,
  description TEXT NOT NULL, ownerId TEXT NOT NULL REFERENCES agents, closedAs TEXT, dispatchId TEXT,
  touchedAt INTEGER NOT NULL
) STRICT;
CREATE INDEX tasks_group ON tasks (groupId, touchedAt);

CREATE TABLE artifacts (
  id INTEGER PRIMARY KEY, groupId TEXT NOT NULL REFERENCES groups, dispatchId TEXT, agentId TEXT,
  origin TEXT NOT NULL, tool TEXT, change TEXT NOT NULL, path TEXT NOT NULL, messageId INTEGER,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX artifacts_group ON artifacts (groupId);
CREATE INDEX artifacts_dispatch ON artifacts (dispatchId);
CREATE TABLE previews (id INTEGER PRIMARY KEY REFERENCES artifacts, preview TEXT NOT NULL) STRICT;

CREATE TABLE conclusions (
  id TEXT PRIMARY KEY, groupId TEXT NOT NULL REFERENCES groups, agentId TEXT NOT NULL, body TEXT NOT NULL,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX conclusions_group ON conclusions (groupId);

CREATE TABLE works (
  id TEXT PRIMARY KEY, groupId TEXT NOT NULL REFERENCES groups, discussionId TEXT NOT NULL REFERENCES discussions,
  goal TEXT NOT NULL, changes TEXT NOT NULL, missing TEXT, status TEXT NOT NULL, brief TEXT, reports TEXT NOT NULL,
  question TEXT, finalReport TEXT, needsAcceptance INTEGER NOT NULL, acceptedAt INTEGER, repository TEXT,
  applied INTEGER NOT NULL, revision INTEGER NOT NULL, lastMessageId INTEGER, touchedAt INTEGER NOT NULL
) STRICT;
CREATE INDEX works_group ON works (groupId);
CREATE UNIQUE INDEX works_current ON works (groupId) WHERE lastMessageId IS NULL;

CREATE TABLE assignments (
  id TEXT PRIMARY KEY, groupId TEXT NOT NULL, workId TEXT NOT NULL REFERENCES works, key TEXT NOT NULL,
  ownerId TEXT NOT NULL REFERENCES agents, reviewerId TEXT REFERENCES agents, requirements TEXT NOT NULL,
  "after" TEXT NOT NULL, "check" TEXT, state TEXT NOT NULL, locks TEXT NOT NULL, held INTEGER NOT NULL,
  approved INTEGER NOT NULL, accepted INTEGER NOT NULL, repeats INTEGER NOT NULL, revision INTEGER NOT NULL,
  result TEXT, checkRun TEXT, review TEXT, paths TEXT NOT NULL, feedback TEXT, workspace TEXT, checkedTree TEXT,
  UNIQUE (workId, key)
) STRICT;

CREATE TABLE inputs (
  id INTEGER PRIMARY KEY REFERENCES messages, groupId TEXT NOT NULL, state TEXT NOT NULL
) STRICT;
CREATE TABLE tidings (
  id INTEGER PRIMARY KEY AUTOINCREMENT, groupId TEXT NOT NULL, text TEXT NOT NULL, urgent INTEGER NOT NULL,
  dispatchId TEXT
) STRICT;

CREATE TABLE notifications (
  id INTEGER PRIMARY KEY, groupId TEXT, kind TEXT NOT NULL, text TEXT NOT NULL, createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX notifications_group ON notifications (groupId);

CREATE TABLE memories (
  number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, scope TEXT NOT NULL, agentId TEXT NOT NULL REFERENCES agents,
  text TEXT NOT NULL, confirmed INTEGER NOT NULL, sessionId TEXT, createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX memories_scope ON memories (scope, confirmed);
CREATE INDEX memories_proposed ON memories (confirmed) WHERE NOT confirmed;
CREATE VIRTUAL TABLE memories_text USING fts5 (words, content = '', contentless_delete = 1);

CREATE TABLE libraries (id TEXT PRIMARY KEY, name TEXT NOT NULL, revision INTEGER NOT NULL) STRICT;
CREATE TABLE libraryFiles (
  id TEXT PRIMARY KEY, libraryId TEXT NOT NULL REFERENCES libraries ON DELETE CASCADE, name TEXT NOT NULL,
  hash TEXT NOT NULL, state TEXT NOT NULL, error TEXT
) STRICT;
CREATE INDEX libraryFiles_library ON libraryFiles (libraryId);

CREATE TABLE delegations (
  id TEXT PRIMARY KEY, callerSessionId TEXT NOT NULL, callerAgentId TEXT, sessionId TEXT, target TEXT NOT NULL,
  task TEXT NOT NULL, state TEXT NOT NULL, error TEXT, createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX delegations_open ON delegations (state) WHERE state IN ('asking', 'running');
CREATE TABLE failedSessions (id TEXT PRIMARY KEY) STRICT;

CREATE TABLE routines (
  id TEXT PRIMARY KEY, settings TEXT NOT NULL, dueAt INTEGER, failures INTEGER NOT NULL, chatId TEXT
) STRICT;
CREATE TABLE routineRuns (
  id TEXT PRIMARY KEY, routineId TEXT NOT NULL REFERENCES routines ON DELETE CASCADE, state TEXT NOT NULL,
  reason TEXT, discussionId TEXT, startedAt INTEGER NOT NULL
) STRICT;
CREATE INDEX routineRuns_routine ON routineRuns (routineId);
CREATE INDEX routineRuns_running ON routineRuns (routineId) WHERE state = 'running';
`
