import type { FetchLike } from '@modelcontextprotocol/client';
import {
  createRemoteJWKSet,
  customFetch,
  errors,
  jwtVerify,
  type JWTPayload,
  type JWTVerifyGetKey,
} from 'jose';
import type { Decider } from '#shared/approval-views.ts';
import type { Issuer } from '#shared/issuer.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { sha256 } from '../../base/tokens.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import { Network } from '../../runtime/connections/http/network.ts';
import type { NetworkStandIn } from '../../runtime/network/connections.ts';
import type { Database } from '../../storage/database.ts';
import { forgetFact, readFact, writeFact } from '../../storage/facts.ts';

const MOST_KEPT = 10_000;
/** So that a key which the issuer withdraws stops counting. */
const VERIFY_AGAIN_MS = 5 * 60_000;
const JWT_SHAPE = /^[\w-]+\.[\w-]+\.[\w-]*$/;

export interface VerifiedToken {
  issuer: string;
  subject: string;
  /** Undefined if the issuer's scopes are ignored. */
  scopes: string[] | undefined;
  expiresAt: number;
  verifiedAt: number;
}

interface AccessTokenParts {
  database: Database;
  audit: AuditLog;
  changes: Changes;
  /** The addresses of `/mcp`. */
  ownUrls: () => string[];
  network?: NetworkStandIn | undefined;
}

export function storedIssuer(database: Database): Issuer | null {
  return JSON.parse(readFact(database, 'issuer') ?? 'null') as Issuer | null;
}

/** Gatehouse as an OAuth resource server. A token is verified when it arrives, so that the gate can ask without waiting. */
export class AccessTokens {
  readonly #parts: AccessTokenParts;
  readonly #verified = new Map<string, VerifiedToken>();
  #trusted: { issuer: Issuer; keys: JWTVerifyGetKey } | null = null;

  constructor(parts: AccessTokenParts) {
    this.#parts = parts;
    const stored = storedIssuer(parts.database);
    if (stored) this.#trust(stored);
  }

  /** Reaches an issuer as a remote server is reached, with the system's certificates and proxy. */
  readonly fetch: FetchLike = async (url, init) => {
    const network = new Network(this.#parts.network);
    try {
      const response = await network.toServer(url, init);
      return new Response(response.body && (await response.bytes()), response);
    } finally {
      await network.close();
    }
  };

  issuer(): Issuer | null {
    return this.#trusted?.issuer ?? null;
  }

  setIssuer(issuer: Issuer | null, by: Decider): void {
    const { audit, database, changes } = this.#parts;
    const summary = issuer ? `Trusted the issuer ${issuer.issuer}` : 'Stopped taking access tokens';
    const action = issuer ? 'issuer.set' : 'issuer.remove';
    audit.changePolicy({ action, summary, before: this.issuer(), after: issuer, by }, () =>
      issuer ? writeFact(database, 'issuer', JSON.stringify(issuer)) : forgetFact(database, 'issuer'),
    );
    this.#trust(issuer);
    changes.announce('agents');
  }

  find(tokenHash: string): VerifiedToken | undefined {
    const verified = this.#verified.get(tokenHash);
    return verified && Date.now() < verified.expiresAt ? verified : undefined;
  }

  /** Undefined if it is no JWT, or no issuer is set. Throws a `UserError` that says why it is refused. */
  async verify(token: string): Promise<VerifiedToken | undefined> {
    const trusted = this.#trusted;
    if (!trusted || !JWT_SHAPE.test(token)) return undefined;
    const hash = sha256(token);
    const known = this.find(hash);
    if (known && Math.abs(Date.now() - known.verifiedAt) < VERIFY_AGAIN_MS) return known;

    const { issuer, audience, ignoreScopes } = trusted.issuer;
    const expected = { issuer, audience: audience ?? this.#parts.ownUrls(), requiredClaims: ['exp', 'sub'] };
    const { payload } = await jwtVerify(token, trusted.keys, expected).catch((error: unknown) => {
      this.#verified.delete(hash);
      throw new UserError(whyRefused(error));
    });
    if (trusted !== this.#trusted) throw new UserError('The trusted issuer has just changed.');
    // Its holder must prove a key with each request, which is not checked here.
    if (payload.cnf !== undefined) throw new UserError('The token is bound to a key; send a bearer token.');
    return this.#keep(hash, {
      issuer,
      subject: String(payload.sub),
      scopes: ignoreScopes ? undefined : scopesOf(payload),
      expiresAt: Number(payload.exp) * 1000,
      verifiedAt: Date.now(),
    });
  }

  #keep(hash: string, verified: VerifiedToken): VerifiedToken {
    this.#verified.delete(hash);
    this.#verified.set(hash, verified);
    for (const [oldest, { expiresAt }] of this.#verified) {
      if (this.#verified.size <= MOST_KEPT && expiresAt > Date.now()) break;
      this.#verified.delete(oldest);
    }
    return verified;
  }

  #trust(issuer: Issuer | null): void {
    this.#verified.clear();
    this.#trusted = issuer && {
      issuer,
      keys: createRemoteJWKSet(new URL(issuer.jwksUri), { [customFetch]: this.fetch }),
    };
  }
}

/** RFC 9068 has `scope`; Entra and Okta write `scp`. */
function scopesOf({ scope, scp }: JWTPayload): string[] {
  return [scope ?? scp].flat().flatMap((item) => (typeof item === 'string' ? item.split(' ') : []));
}

function whyRefused(error: unknown): string {
  if (error instanceof errors.JWTExpired) return 'The token has expired.';
  if (error instanceof errors.JWTClaimValidationFailed) {
    if (error.claim === 'aud') return 'The token was issued for another audience.';
    if (error.claim === 'iss') return 'The token is from another issuer.';
  }
  if (error instanceof UserError) return `The token could not be verified: its issuer ${error.message}`;
  return `The token could not be verified: ${messageOf(error)}.`;
}
