// Preloaded into each Node in a sandbox. Before 22.21, Node's fetch ignores the proxy, which is the only way out.
// This runs in whatever Node the program brings, so it keeps to old syntax.
import type { Duplex } from 'node:stream';

interface Destination {
  hostname: string;
  port: string;
  protocol: string;
}
type Done = (error: Error | null, socket?: Duplex) => void;
type Agent = new (options: { connect: typeof tunnel }) => object;

const DISPATCHER = Symbol.for('undici.globalDispatcher.1');
const proxy = process.env.http_proxy;
const usesProxy =
  parseInt(process.versions.node, 10) >= 24 || process.allowedNodeEnvironmentFlags.has('--use-env-proxy');

if (!usesProxy && proxy !== undefined && 'fetch' in globalThis) {
  const original = fetch;
  let isSetUp = false;
  // Not before the first use, since loading fetch slows each start.
  globalThis.fetch = function fetch(...args) {
    if (!isSetUp) replaceDefaultAgent();
    isSetUp = true;
    return original(...args);
  };
}

function replaceDefaultAgent(): void {
  // This loads the library, which sets its default agent. The class is exported nowhere else.
  Reflect.construct(Headers, []);
  const { constructor } = Reflect.get(globalThis, DISPATCHER) as object;
  if (constructor.name !== 'Agent') return;
  Reflect.set(globalThis, DISPATCHER, new (constructor as Agent)({ connect: tunnel }));
}

function tunnel({ hostname, port, protocol }: Destination, done: Done): void {
  const isSecure = protocol === 'https:';
  const host = hostname.replace(/^\[|\]$/g, '');
  const path = `${host.includes(':') ? `[${host}]` : host}:${port || (isSecure ? 443 : 80)}`;
  Promise.all([import('node:events'), import('node:http'), import('node:net'), import('node:tls')])
    .then(async ([{ once }, { request }, { isIP }, { connect }]) => {
      const sent = request(String(proxy), { method: 'CONNECT', path, agent: false }).end();
      const [{ statusCode }, socket] = (await once(sent, 'connect')) as [{ statusCode: number }, Duplex];
      if (statusCode !== 200) {
        socket.destroy();
        throw new Error(`The sandbox's proxy answered ${statusCode} for ${path}`);
      }
      if (!isSecure) return socket;
      const secure = connect({ socket, host, servername: isIP(host) === 0 ? host : '' });
      await once(secure, 'secureConnect');
      return secure;
    })
    // oxlint-disable-next-line promise/no-callback-in-promise -- the agent takes a callback
    .then((socket) => done(null, socket), done);
}
