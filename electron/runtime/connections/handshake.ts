import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  LATEST_PROTOCOL_VERSION,
  PROTOCOL_VERSION_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/client';
import { VERSION } from '../../base/installation.ts';
import { fieldsOf, type Json } from '../../base/json.ts';
import { UserError } from '../../base/user-error.ts';
import { HttpRefusal, RequestTimeout } from './failures.ts';
import type { Peer } from './peer.ts';
import type { Wire } from './wire.ts';

export const MODERN_VERSION = '2026-07-28';
const CLIENT_INFO = { name: 'gatehouse', version: VERSION };
/** At its first launch, `npx` or `uvx` downloads the server. */
const LAUNCH_MS = 120_000;
const ANSWER_MS = 30_000;
const PROBE_MS = 10_000;
const UNSUPPORTED_VERSION: number = ProtocolErrorCode.UnsupportedProtocolVersion;

export interface Handshake {
  era: 2025 | 2026;
  protocolVersion: string;
  serverInfo: string | null;
  capabilities: Json;
  instructions: string;
}

/** What a 2026 server is told with each request, in place of a session. */
export function envelope(capabilities: Json): Json {
  return {
    [PROTOCOL_VERSION_META_KEY]: MODERN_VERSION,
    [CLIENT_INFO_META_KEY]: CLIENT_INFO,
    [CLIENT_CAPABILITIES_META_KEY]: capabilities,
  };
}

/** A 2026 caller's envelope would make a 2025 session's request look like one of the other era. */
export function withoutEnvelope(params: Json): Json {
  if (params._meta === undefined) return params;
  const reserved = envelope({});
  const kept = Object.entries(fieldsOf(params._meta)).filter(([key]) => !Object.hasOwn(reserved, key));
  return { ...params, _meta: Object.fromEntries(kept) };
}

/**
 * Many 2025 programs hang or exit at a first message that is not `initialize`, while a 2026 one just refuses
 * that message. So a program is sent `initialize` first, and is launched once. Over HTTP a probe does no harm.
 */
export async function performHandshake(peer: Peer, wire: Wire, capabilities: Json): Promise<Handshake> {
  if (wire.kind === 'http') {
    const handshake = await discover(peer, capabilities).catch(nullIfDeclined);
    return handshake ?? initialize(peer, wire, capabilities);
  }
  try {
    return await initialize(peer, wire, capabilities);
  } catch (error) {
    const handshake =
      error instanceof ProtocolError && (await discover(peer, capabilities).catch(() => null));
    if (handshake) return handshake;
    throw error;
  }
}

export async function discover(peer: Peer, capabilities: Json): Promise<Handshake | null> {
  const ask = () =>
    peer.request('server/discover', { _meta: envelope(capabilities) }, { silenceMs: PROBE_MS });
  const result = await ask().catch((error: unknown) => {
    // Behind a load balancer that is being upgraded, the next try may reach a server that has the version.
    const isOffered =
      error instanceof ProtocolError &&
      error.code === UNSUPPORTED_VERSION &&
      hasModernVersion(fieldsOf(error.data).supported);
    if (isOffered) return ask();
    throw error;
  });
  if (!hasModernVersion(result.supportedVersions)) return null;
  return handshakeOf(
    2026,
    MODERN_VERSION,
    result,
    fieldsOf(result._meta)[SERVER_INFO_META_KEY] ?? result.serverInfo,
  );
}

async function initialize(peer: Peer, wire: Wire, capabilities: Json): Promise<Handshake> {
  const result = await peer.request(
    'initialize',
    { protocolVersion: LATEST_PROTOCOL_VERSION, capabilities, clientInfo: CLIENT_INFO },
    { silenceMs: wire.kind === 'stdio' ? LAUNCH_MS : ANSWER_MS },
  );
  const version = String(result.protocolVersion);
  if (!SUPPORTED_PROTOCOL_VERSIONS.includes(version))
    throw new UserError(`speaks MCP revision ${version}, which Gatehouse does not know.`);
  wire.setProtocolVersion?.(version);
  await peer.notify('notifications/initialized');
  return handshakeOf(2025, version, result, result.serverInfo);
}

function hasModernVersion(versions: unknown): boolean {
  return Array.isArray(versions) && versions.includes(MODERN_VERSION);
}

function nullIfDeclined(error: unknown): null {
  if (error instanceof ProtocolError || error instanceof HttpRefusal || error instanceof RequestTimeout)
    return null;
  throw error;
}

function handshakeOf(era: Handshake['era'], protocolVersion: string, result: Json, info: unknown): Handshake {
  const { name, version } = fieldsOf(info);
  return {
    era,
    protocolVersion,
    serverInfo: [name, version].filter((part) => typeof part === 'string').join(' ') || null,
    capabilities: fieldsOf(result.capabilities),
    instructions: typeof result.instructions === 'string' ? result.instructions : '',
  };
}
