import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDatabase } from '../../electron/storage/database.ts';
import { scratchFolder } from '../support/host.ts';

const FIRST = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')";

function notesIn(path, migrations) {
  const database = openDatabase(path, migrations);
  const notes = database.prepare('SELECT * FROM notes').all();
  database.close();
  return notes;
}

test('a migration runs once, after a backup', () => {
  const path = join(scratchFolder(), 'test.db');
  notesIn(path, [FIRST]);
  const migrations = [FIRST, 'ALTER TABLE notes ADD COLUMN tag TEXT'];
  notesIn(path, migrations);
  expect(notesIn(path, migrations)).toEqual([{ text: 'kept', tag: null }]);
  expect(notesIn(`${path}.format-1.backup`, [FIRST])).toEqual([{ text: 'kept' }]);
});

test('a migration that fails changes nothing', () => {
  const path = join(scratchFolder(), 'test.db');
  notesIn(path, [FIRST]);
  expect(() => notesIn(path, [FIRST, 'DELETE FROM notes', 'NOT SQL'])).toThrow(/Cannot open the database/);
  expect(notesIn(path, [FIRST])).toEqual([{ text: 'kept' }]);
});
