/** What needs the key follows in `seal-home.ts`. A format-1 backup may have these tables already. */
export const SEAL_TABLES = `
CREATE TABLE IF NOT EXISTS seals (
  table_name TEXT NOT NULL, id TEXT NOT NULL, sealed BLOB NOT NULL,
  PRIMARY KEY (table_name, id)
) STRICT;

CREATE TABLE IF NOT EXISTS sealed_chats (
  id TEXT PRIMARY KEY,
  sealed TEXT NOT NULL,
  replying INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE IF NOT EXISTS sealed_chat_entries (
  chat_id TEXT NOT NULL REFERENCES sealed_chats ON DELETE CASCADE,
  position INTEGER NOT NULL,
  sealed BLOB NOT NULL,
  PRIMARY KEY (chat_id, position)
) STRICT;
`;
