import { readFileSync } from 'node:fs';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { logFailure } from '../base/user-error.ts';
import { LOCATION_VARIABLES } from '../clients/import/locations.ts';
import { loginEnvironment } from '../runtime/connections/stdio/login-environment.ts';
import { holdRequestsUntil } from '../runtime/network/connections.ts';

const ADOPTED = new Set(
  ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY', 'NODE_EXTRA_CA_CERTS'].concat(LOCATION_VARIABLES),
);
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^]+?-----END CERTIFICATE-----/g;

/**
 * A host that the Dock, a menu or a client started lacks the variables of the user's shell. Starting need not wait
 * for them, but requests do.
 */
export function adoptLoginSettings(): void {
  holdRequestsUntil(adopt().catch((error: unknown) => logFailure("read the login shell's settings", error)));
}

async function adopt(): Promise<void> {
  const missing = missingSettings(process.env, await loginEnvironment());
  Object.assign(process.env, missing);
  trustCertificatesIn(missing.NODE_EXTRA_CA_CERTS);
}

function missingSettings(own: NodeJS.ProcessEnv, login: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // https_proxy would outrank an HTTPS_PROXY that the host was given, so either spelling counts for both.
  const given = new Set(Object.keys(own).map((name) => name.toUpperCase()));
  return Object.fromEntries(
    Object.entries(login).filter(
      ([name]) => ADOPTED.has(name.toUpperCase()) && !given.has(name.toUpperCase()),
    ),
  );
}

/** Node reads NODE_EXTRA_CA_CERTS only as it starts. */
export function trustCertificatesIn(file: string | undefined): void {
  if (!file) return;
  try {
    const extra = readFileSync(file, 'utf8').match(CERTIFICATE);
    if (!extra) throw new Error('it holds no PEM certificate');
    setDefaultCACertificates([...getCACertificates('default'), ...extra]);
  } catch (error) {
    logFailure(`use NODE_EXTRA_CA_CERTS (${file})`, error);
  }
}
