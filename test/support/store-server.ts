import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { CondaPackage, findMicromamba, findOnPath } from '../../scripts/launcher/conda.js';

// While loading, since a download must not count against a test's time.
const PROGRAM = findOnPath('valkey-server') ?? findOnPath('redis-server') ?? (await fetchValkey());

async function fetchValkey() {
  const valkey = new CondaPackage('valkey', 'valkey-server', 'bin/valkey-server');
  if (valkey.isComplete()) return valkey.program;
  const micromamba = findMicromamba();
  if (micromamba && (await valkey.fetch(micromamba, 'Shared limits are tested on Valkey. Getting it')))
    return valkey.program;
  throw new Error(
    'Shared limits are tested on a real server. Put valkey-server or redis-server on PATH with "sudo apt install redis-server" or "brew install valkey", or install micromamba, which gets it from conda-forge.',
  );
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Makes a private CA, and a certificate of its signing for 127.0.0.1. Returns the CA's file. */
function makeCertificates(folder) {
  const make = (name, ...args) =>
    execFileSync(
      'openssl',
      `req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`
        .split(' ')
        .concat(args),
      { cwd: folder, stdio: 'pipe' },
    );
  make('ca');
  make('store', '-CA', 'ca.pem', '-CAkey', 'ca.key', '-addext', 'subjectAltName=IP:127.0.0.1');
  return join(folder, 'ca.pem');
}

/** A real Valkey or Redis on loopback. It comes back empty after `kill` and `start`, unless it was told to SAVE. */
export async function startStoreServer(folder, { tls = false, flags = [] } = {}) {
  const port = await freePort();
  const caFile = tls ? makeCertificates(folder) : undefined;
  const listening = tls
    ? `--port 0 --tls-port ${port} --tls-cert-file store.pem --tls-key-file store.key --tls-auth-clients no`
    : `--port ${port}`;
  const args = ['--bind', '127.0.0.1', '--save', '', ...listening.split(' '), ...flags];
  let child;
  let closed;

  function start() {
    child = spawn(PROGRAM, args, { cwd: folder });
    closed = once(child, 'close');
    return new Promise((resolve, reject) => {
      let log = '';
      for (const stream of [child.stdout, child.stderr])
        stream.on('data', (text) => (log += text).includes('Ready to accept') && resolve());
      closed.then(() => reject(new Error(`${PROGRAM} stopped: ${log}`)), reject);
    });
  }

  async function kill() {
    child.kill('SIGKILL');
    await closed;
  }

  await start();
  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    caFile,
    start,
    kill,
    hang: () => child.kill('SIGSTOP'),
    wake: () => child.kill('SIGCONT'),
    [Symbol.asyncDispose]: kill,
  };
}
