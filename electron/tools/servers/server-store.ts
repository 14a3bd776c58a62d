import { z } from 'zod';
import { programGrantsSchema } from '#shared/program-grants.ts';
import { serverConfigSchema } from '#shared/upstream/server-config.ts';
import { toolChoicesSchema } from '#shared/upstream/server-views.ts';
import type { SealedRecords } from '../../storage/sealed-records.ts';
import { scansSchema, type Scans } from './scan-seen.ts';
import { seenSchema, type Seen } from './seen.ts';

const onceAcceptedSchema = z.object({
  launch: z.string(),
  definition: z.record(z.string(), z.unknown()),
  fingerprint: z.string(),
});
export type OnceAccepted = z.infer<typeof onceAcceptedSchema>;

const recordSchema = z.object({
  // One stored before there was a sandbox gets wide grants, so that it keeps working.
  config: serverConfigSchema.extend({ sandbox: programGrantsSchema.prefault({ wide: true }) }),
  enabled: z.boolean(),
  /** By the tool's own name. */
  choices: z.array(z.tuple([z.string(), toolChoicesSchema])),
  rejected: z.array(z.string()),
  /** By name, what was accepted before a rejection, so that the difference can still be shown. It grants nothing. */
  onceAccepted: z.array(z.tuple([z.string(), onceAcceptedSchema])).optional(),
  /** By name, the pins of a set-up file that wait for the server to list a definition that matches. */
  pins: z.array(z.tuple([z.string(), z.string()])).optional(),
  /** Kept so that the level is right before the server has connected. */
  oauthScopes: z.array(z.string()).nullable(),
  /** Hashed with a launch that holds a secret, or a fingerprint in the log would let a weak one be guessed. */
  salt: z.string(),
  /** By name, the accepted definitions that hold a secret. The ledger, which is not encrypted, has them masked. */
  unmasked: z.array(z.tuple([z.string(), z.record(z.string(), z.unknown())])),
  /** Hashes of the values that its launch last took from the environment, and how often one has changed. */
  environment: z.object({ hashes: z.array(z.tuple([z.string(), z.string()])), changes: z.int() }).optional(),
});

const secretsSchema = z.array(z.tuple([z.string(), z.string()]));

/** All that a person has decided about a server, apart from what is in the ledger. */
export type ServerRecord = z.infer<typeof recordSchema>;

/** A server's records in the vault. They are sealed whole, since a secret can be in any part of a launch. */
export class ServerStore {
  readonly #records: SealedRecords;

  constructor(records: SealedRecords) {
    this.#records = records;
  }

  names(): string[] {
    return this.#records.namesAfter('server:');
  }

  record(name: string): ServerRecord | undefined {
    return recordSchema.safeParse(this.#records.read(`server:${name}`)).data;
  }

  storeRecord(record: ServerRecord): void {
    this.#records.write(`server:${record.config.name}`, record);
  }

  seen(name: string): Seen | undefined {
    return seenSchema.safeParse(this.#records.read(`seen:${name}`)).data;
  }

  storeSeen(name: string, seen: Seen): void {
    this.#records.write(`seen:${name}`, seen);
  }

  scans(name: string): Scans | undefined {
    return scansSchema.safeParse(this.#records.read(`scans:${name}`)).data;
  }

  storeScans(name: string, scans: Scans): void {
    this.#records.write(`scans:${name}`, scans);
  }

  repeatedSecrets(name: string): [string, string][] {
    return secretsSchema.safeParse(this.#records.read(`repeated:${name}`)).data ?? [];
  }

  storeRepeatedSecrets(name: string, secrets: [string, string][]): void {
    this.#records.write(`repeated:${name}`, secrets);
  }

  credentials(name: string) {
    return {
      read: () => this.#records.read(`oauth:${name}`),
      write: (state: unknown) => this.#records.write(`oauth:${name}`, state),
    };
  }

  remove(name: string): void {
    for (const kind of ['server', 'seen', 'scans', 'repeated', 'oauth'])
      this.#records.write(`${kind}:${name}`, undefined);
  }
}
