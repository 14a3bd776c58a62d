import { hkdfSync, randomBytes, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { codeOf, messageOf, UserError } from '../base/user-error.ts';
import type { Database } from './database.ts';
import { readFact, writeFact } from './facts.ts';
import type { HomeKeys } from './seal.ts';

export interface KeyStore {
  read(account: string): Promise<string | undefined>;
  write(account: string, key: string): Promise<void>;
}

export class OtherKeyError extends Error {}
export class UnreadableKeyError extends UserError {}
/** The key store is locked or unavailable, so the key may well be safe. */
class ClosedKeyStoreError extends UserError {}

const keyFileSchema = z.discriminatedUnion('keptIn', [
  z.object({ keptIn: z.literal('os'), account: z.string(), sealed: z.boolean().optional() }),
  z.object({ keptIn: z.literal('file'), key: z.string(), sealed: z.boolean().optional() }),
]);
type KeyFile = z.infer<typeof keyFileSchema>;

/** One encryption key, kept outside the database, and a key derived from it for each use. */
export async function openHomeKeys(
  path: string,
  database: Database,
  keyStore: KeyStore,
  adviceIfLost = 'run "gatehouse reset-key"',
): Promise<HomeKeys> {
  const check = readFact(database, 'key-check');
  if (check === undefined && !existsSync(path)) writeKeyFile(path, await makeKey(keyStore));
  try {
    const file = readKeyFile(path);
    const root = file.keptIn === 'file' ? file.key : await askStore(keyStore, file.account, path);
    if (root === undefined) throw new Error("the system's key store does not hold it");
    const derive = (use: string) =>
      Buffer.from(hkdfSync('sha256', Buffer.from(root, 'base64'), '', `gatehouse ${use}`, 32));
    const ownCheck = derive('check').toString('hex');
    if (check === undefined) writeFact(database, 'key-check', ownCheck);
    else if (check !== ownCheck) throw new OtherKeyError('it is not the key of this database');
    return {
      keptIn: file.keptIn,
      root,
      vault: derive('vault'),
      audit: derive('audit'),
      ledger: derive('ledger'),
      digests: derive('digests'),
      check: ownCheck,
    };
  } catch (error) {
    if (error instanceof ClosedKeyStoreError || codeOf(error)?.startsWith('SQLITE_') === true) throw error;
    // A new key would make every secret unreadable and the whole audit log look forged.
    throw new UnreadableKeyError(
      `Cannot read the encryption key through ${path}: ${causeOf(error)}. ` +
        `Put the key back. If it is lost for good, ${adviceIfLost}.`,
      { cause: error },
    );
  }
}

/** False if the key was in the store already. The file gives it up only once the store has it. */
export async function moveKeyToStore(path: string, keyStore: KeyStore): Promise<boolean> {
  const file = readKeyFile(path);
  if (file.keptIn === 'os') return false;
  const stored = await storeKey(keyStore, file.key).catch((error: unknown) => {
    throw new UserError(
      `The system's key store did not take the key: ${messageOf(error)}. Unlock it, and run this again. The key is still in ${path}.`,
    );
  });
  writeKeyFile(path, stored);
  if (file.sealed === true) await noteSealed(path, keyStore);
  return true;
}

/** Whether this key has sealed a database. That is noted where the key is kept, so editing the database cannot change it. */
export async function hasSealedBefore(path: string, keyStore: KeyStore): Promise<boolean> {
  const file = readKeyFile(path);
  if (file.sealed === true) return true;
  return file.keptIn === 'os' && (await askStore(keyStore, `${file.account}-sealed`, path)) !== undefined;
}

export async function noteSealed(path: string, keyStore: KeyStore): Promise<void> {
  const file = readKeyFile(path);
  if (file.keptIn === 'os') await keyStore.write(`${file.account}-sealed`, 'yes');
  // The file may be a link to a safer disk, where the key must stay.
  writeKeyFile(realpathSync(path), { ...file, sealed: true });
}

function readKeyFile(path: string): KeyFile {
  return keyFileSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
}

function writeKeyFile(path: string, file: KeyFile): void {
  writeFileSync(`${path}.new`, JSON.stringify(file), { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

function askStore(keyStore: KeyStore, account: string, path: string): Promise<string | undefined> {
  return keyStore.read(account).catch((error: unknown) => {
    throw new ClosedKeyStoreError(
      `The system's key store has the encryption key, and did not open: ${messageOf(error)}. ` +
        `Unlock it, or log in to your desktop, and try again. If that store is gone for good, move ${path} out of the data folder.`,
    );
  });
}

function causeOf(error: unknown): string {
  if (error instanceof z.ZodError || error instanceof SyntaxError) return 'the file is damaged';
  return codeOf(error) === 'ENOENT' ? 'the file is missing' : messageOf(error);
}

async function makeKey(keyStore: KeyStore): Promise<KeyFile> {
  const key = randomBytes(32).toString('base64');
  if (process.env.GATEHOUSE_KEY_STORE === 'file') return { keptIn: 'file', key };
  // Servers, containers and bare window managers have no key store.
  return await storeKey(keyStore, key).catch((): KeyFile => ({ keptIn: 'file', key }));
}

async function storeKey(keyStore: KeyStore, key: string): Promise<KeyFile> {
  const account = randomUUID();
  await keyStore.write(account, key);
  if ((await keyStore.read(account)) !== key) throw new Error('it did not keep what it was given');
  return { keptIn: 'os', account };
}
