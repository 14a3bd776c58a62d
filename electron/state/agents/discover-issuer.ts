import { discoverAuthorizationServerMetadata, type FetchLike } from '@modelcontextprotocol/client';
import { issuerSchema, type Issuer, type IssuerSettings } from '#shared/issuer.ts';
import { messageOf, UserError } from '../../base/user-error.ts';

const WAIT_MS = 10_000;

/** Completes the settings from the issuer's own metadata, where they leave its keys open. */
export async function discoverIssuer(settings: IssuerSettings, fetch: FetchLike): Promise<Issuer> {
  if (settings.jwksUri !== null) return { ...settings, jwksUri: settings.jwksUri };
  const fix = 'Check the address, or give the address of its keys (--jwks-uri).';
  const metadata = await discoverAuthorizationServerMetadata(settings.issuer, {
    fetchFn: (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(WAIT_MS) }),
  }).catch((error: unknown) => {
    const cause = error instanceof UserError ? `it ${error.message}` : `${messageOf(error)}.`;
    throw new UserError(`Cannot read the metadata of ${settings.issuer}: ${cause} ${fix}`);
  });
  const jwksUri = issuerSchema.shape.jwksUri.safeParse(metadata?.jwks_uri).data;
  if (!metadata || !jwksUri)
    throw new UserError(`${settings.issuer} publishes no https address of its keys. ${fix}`);
  // The two may differ by a final slash, and tokens carry the metadata's spelling.
  if (metadata.issuer.replace(/\/$/, '') !== settings.issuer.replace(/\/$/, ''))
    throw new UserError(`The metadata at ${settings.issuer} belongs to another issuer, ${metadata.issuer}.`);
  return { ...settings, issuer: metadata.issuer, jwksUri };
}
