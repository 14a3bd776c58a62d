import { z } from 'zod';
import type { ConnectionOptions } from '../contract.ts';

const clientSchema = z.object({
  client_id: z.string(),
  client_secret: z.string().optional(),
  client_secret_expires_at: z.number().optional(),
  token_endpoint_auth_method: z.string().optional(),
});
export type OAuthClient = z.infer<typeof clientSchema>;

const signedInSchema = z.object({
  /** The server's URL without its query. The tokens go to no other. */
  server: z.string(),
  issuer: z.string(),
  tokenEndpoint: z.string(),
  authMethods: z.array(z.string()).optional(),
  resource: z.string().optional(),
  client: clientSchema,
  accessToken: z.string(),
  refreshToken: z.string().optional(),
  expiresAt: z.number().optional(),
  scope: z.string(),
});
export type SignedIn = z.infer<typeof signedInSchema>;

const storedSchema = z.object({
  /** `redirectUrl` is null for a client that the user registered, which is noted only to tie it to its issuer. */
  clients: z.array(
    z.object({
      issuer: z.string(),
      redirectUrl: z.string().nullable(),
      scope: z.string().optional(),
      client: clientSchema,
    }),
  ),
  signedIn: signedInSchema.optional(),
});
type Stored = z.infer<typeof storedSchema>;

/** A server's OAuth state. Each secret in it is made known to the mask before anything can use it. */
export class Credentials {
  readonly #options: ConnectionOptions;
  #stored: Stored | undefined;

  constructor(options: ConnectionOptions) {
    this.#options = options;
  }

  read(): Stored {
    return (
      this.#stored ??
      this.#hold(storedSchema.safeParse(this.#options.credentials.read()).data ?? { clients: [] })
    );
  }

  change(change: Partial<Stored>): void {
    this.#options.credentials.write(this.#hold(storedSchema.parse({ ...this.read(), ...change })));
  }

  #hold(stored: Stored): Stored {
    const { signedIn, clients } = stored;
    const secrets = [
      signedIn?.accessToken,
      signedIn?.refreshToken,
      signedIn?.client.client_secret,
      ...clients.map(({ client }) => client.client_secret),
    ];
    for (const secret of secrets) if (secret) this.#options.learnSecret(secret);
    return (this.#stored = stored);
  }
}

export function serverKey(url: URL): string {
  return url.origin + url.pathname;
}

export function expiryOf({ expires_in }: { expires_in?: number | undefined }): number | undefined {
  // A tenth early, so that a token does not run out on its way.
  return expires_in ? Date.now() + expires_in * 900 : undefined;
}
