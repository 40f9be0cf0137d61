export const VERSION_3 = `
CREATE TABLE notifiers (
  id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, url TEXT NOT NULL, secret TEXT, events TEXT NOT NULL,
  language TEXT NOT NULL, pageUrl TEXT, failure TEXT
) STRICT;
`
