export const FIRST_TABLES = `
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE tools (
  key TEXT PRIMARY KEY,
  draft TEXT NOT NULL,
  published_name TEXT UNIQUE COLLATE NOCASE,
  enabled INTEGER NOT NULL,
  allowed_secrets TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL
) STRICT;

CREATE TABLE tool_versions (
  id INTEGER PRIMARY KEY,
  tool_key TEXT NOT NULL REFERENCES tools ON DELETE CASCADE,
  kind TEXT NOT NULL,
  at INTEGER NOT NULL,
  definition TEXT NOT NULL
) STRICT;
CREATE INDEX tool_versions_by_tool ON tool_versions (tool_key);

CREATE TABLE built_in_switches (name TEXT PRIMARY KEY, enabled INTEGER NOT NULL) STRICT;

CREATE TABLE ledger (
  id TEXT PRIMARY KEY,
  scheme INTEGER NOT NULL,
  fingerprint TEXT NOT NULL,
  definition TEXT NOT NULL,
  seal TEXT NOT NULL,
  accepted_at INTEGER NOT NULL
) STRICT;

CREATE TABLE ledger_mismatches (id TEXT PRIMARY KEY, found TEXT NOT NULL) STRICT;

CREATE TABLE agents (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  token_hash TEXT UNIQUE,
  stdio_hash TEXT UNIQUE,
  profile TEXT NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE allowances (id TEXT PRIMARY KEY, principal_id TEXT NOT NULL, body TEXT NOT NULL) STRICT;

CREATE TABLE exposures (
  principal_id TEXT NOT NULL,
  tool TEXT NOT NULL,
  at INTEGER NOT NULL,
  origin TEXT,
  passage TEXT,
  PRIMARY KEY (principal_id, tool)
) STRICT;

-- The rating of each server and tool as the audit log last told it.
CREATE TABLE recorded_risks (id TEXT PRIMARY KEY, rating TEXT NOT NULL) STRICT;

CREATE TABLE chats (
  id TEXT PRIMARY KEY,
  title TEXT NOT NULL,
  setup TEXT NOT NULL,
  updated_at INTEGER NOT NULL,
  replying INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE chat_entries (
  chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
  position INTEGER NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (chat_id, position)
) STRICT;

CREATE TABLE secrets (name TEXT PRIMARY KEY, sealed BLOB NOT NULL, updated_at INTEGER NOT NULL) STRICT;

CREATE TABLE sealed_records (name TEXT PRIMARY KEY, sealed BLOB NOT NULL) STRICT;

-- The searchable columns are generated, so the one that the chain covers is the only one to edit.
CREATE TABLE audit (
  seq INTEGER PRIMARY KEY,
  ts TEXT AS (body ->> 'ts') STORED,
  type TEXT AS (body ->> 'type') STORED,
  call_id TEXT AS (body ->> 'callId') STORED,
  agent TEXT AS (body ->> 'agent') STORED,
  tool TEXT AS (body ->> 'tool') STORED,
  tool_id TEXT AS (body ->> 'toolId') STORED,
  subject TEXT AS (body ->> 'subject') STORED,
  upstream TEXT AS (body ->> 'upstream') STORED,
  inherent TEXT AS (body ->> 'inherent') STORED,
  kind TEXT AS (coalesce(body ->> 'outcome', body ->> 'decision', body ->> 'signal', body ->> 'action')) STORED,
  ms REAL AS (coalesce(body ->> 'runMs', body ->> 'waitedMs')) STORED,
  mac TEXT NOT NULL,
  body TEXT NOT NULL
) STRICT;
CREATE INDEX audit_by_agent ON audit (agent) WHERE type = 'call';
CREATE INDEX audit_signals_by_time ON audit (ts) WHERE type = 'signal';

-- Roll-ups of the audit log. A period is "span" seconds from the Unix time "start".
CREATE TABLE audit_counts (
  span INTEGER, start INTEGER, type TEXT, kind TEXT, inherent TEXT,
  count INTEGER NOT NULL, ms REAL NOT NULL,
  PRIMARY KEY (span, start, type, kind, inherent)
) STRICT, WITHOUT ROWID;
CREATE TABLE audit_runs (
  span INTEGER, start INTEGER, agent TEXT, tool TEXT, tool_id TEXT,
  count INTEGER NOT NULL, ms REAL NOT NULL, max_ms REAL NOT NULL,
  PRIMARY KEY (span, start, agent, tool, tool_id)
) STRICT, WITHOUT ROWID;
CREATE TABLE audit_minutes (
  agent TEXT, start INTEGER,
  count INTEGER NOT NULL, ran INTEGER NOT NULL, last_ts TEXT,
  PRIMARY KEY (agent, start)
) STRICT, WITHOUT ROWID;

-- The search index of the audit log. "blocks" has a bit for each block of the segment that holds such a row.
CREATE TABLE audit_segments (segment INTEGER PRIMARY KEY, earliest TEXT NOT NULL, latest TEXT NOT NULL) STRICT;
CREATE TABLE audit_sketches (part INTEGER PRIMARY KEY, slots BLOB NOT NULL) STRICT;
CREATE TABLE audit_groups (
  segment INTEGER NOT NULL, blocks INTEGER NOT NULL,
  type TEXT, kind TEXT, agent TEXT, tool TEXT, inherent TEXT, subject TEXT, upstream TEXT
) STRICT;
CREATE INDEX audit_groups_by_agent ON audit_groups (segment, agent);
CREATE INDEX audit_groups_by_kind ON audit_groups (segment, kind);
CREATE INDEX audit_groups_by_tool ON audit_groups (segment, tool);
`;
