import { z } from 'zod';
import { secretNameProblem } from '../secret-names.ts';

export interface StoreAddress {
  isTls: boolean;
  host: string;
  port: number;
  database: number;
  username: string | undefined;
  /** The secret that holds the password. */
  secret: string | undefined;
  /** Tells one store from another, however it is signed in to. */
  name: string;
}

const SHAPE = /^(rediss?):\/\/(?:([^:@/\s]*)(?::(.*))?@)?([^@/?#\s]+)(?:\/(\d{0,5}))?$/i;

/** A string says what is wrong. It never quotes the text, which may hold a password. */
export function readStoreAddress(text: string): StoreAddress | string {
  const [, scheme, username, password, place, database] = SHAPE.exec(text) ?? [];
  const url = URL.parse(`redis://${place ?? ''}`);
  if (!scheme || !url?.hostname || url.port === '0')
    return 'Give an address such as redis://HOST:6379, or rediss://HOST:6379/0 for TLS, with no query';
  const secret = /^\$\{(\w+)\}$/.exec(password ?? '')?.[1];
  // Some clients read a lone word before the @ as the password.
  if (username !== undefined && (secret === undefined || secretNameProblem(secret) !== undefined))
    return 'The address cannot hold a password. Store it with "gatehouse secret set STORE_PASSWORD" and name it, in single quotes: \'rediss://:${STORE_PASSWORD}@HOST\'';
  const [host, port, number] = [url.hostname.toLowerCase(), Number(url.port || 6379), Number(database ?? 0)];
  return {
    isTls: scheme.toLowerCase() === 'rediss',
    host: host.replace(/^\[|\]$/g, ''),
    port,
    database: number,
    username: username === '' ? undefined : username,
    secret,
    name: `${host}:${port}${number === 0 ? '' : `/${number}`}`,
  };
}

export function storeAddressOf({ sharedStore }: { sharedStore?: string | undefined }): StoreAddress | null {
  const address = readStoreAddress(sharedStore ?? '');
  return typeof address === 'string' ? null : address;
}

export const SHARED_STORE_FIELDS = {
  /** The Valkey or Redis through which hosts share rate limits and a pause. */
  sharedStore: z
    .string()
    .trim()
    .max(2000)
    .superRefine((text, context) => {
      const address = readStoreAddress(text);
      if (typeof address === 'string') context.addIssue(address);
    })
    .optional(),
  /** A PEM file with the certificates to trust for it, in place of the usual ones. */
  sharedStoreCa: z
    .string()
    .trim()
    .max(4096)
    .regex(/^(?:[/\\]|[a-z]:[/\\]).*$/i, 'Give the full path of a PEM file')
    .optional(),
};
