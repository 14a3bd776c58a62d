// Serves the window with hot reload, in front of a real host. Arguments go to `gatehouse serve`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { createServer, type ProxyOptions } from 'vite';
import { z } from 'zod';
import { ROOT } from './launcher/checkout.js';
import { say } from './launcher/messages.js';
import { forwardSignals } from './launcher/run-step.js';

/** The host answers only its own origin. The dev page's requests get that one; any other page's keep theirs. */
function proxyTo(hostOrigin: string): ProxyOptions {
  return {
    target: hostOrigin,
    changeOrigin: true,
    configure(proxy) {
      proxy.on('proxyReq', (forwarded, { headers }) => {
        if (headers.origin === `http://${headers.host}`) forwarded.setHeader('origin', hostOrigin);
      });
    },
  };
}

async function serveWindow(signInLink: URL) {
  const vite = await createServer({
    configFile: join(ROOT, 'renderer/vite.config.ts'),
    clearScreen: false,
    // The page's own modules in renderer/api/ share the API's prefix.
    server: {
      host: '127.0.0.1',
      cors: false,
      proxy: { '^/api/(?!.*\\.tsx?(\\?|$))': proxyTo(signInLink.origin) },
    },
  });
  await vite.listen();
  say(`Window (one use)  ${vite.resolvedUrls?.local[0]}${signInLink.hash}`);
  return vite;
}

async function main(): Promise<void> {
  const { GATEHOUSE_HOME: chosen, INIT_CWD: typedIn = '.' } = process.env;
  using scratch = mkdtempDisposableSync(join(tmpdir(), 'gatehouse-dev-'));
  const settings = chosen
    ? { GATEHOUSE_HOME: resolve(typedIn, chosen) }
    : { GATEHOUSE_HOME: scratch.path, GATEHOUSE_KEY_STORE: 'file', GATEHOUSE_PORT: '0' };
  const host = spawn(
    process.execPath,
    [join(ROOT, 'bin/gatehouse.js'), 'serve', '--json', ...process.argv.slice(2)],
    {
      env: { ...process.env, ...settings },
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  const ended = once(host, 'close');
  forwardSignals(host);
  try {
    // A host that cannot start prints no line, and says why on stderr.
    for await (const line of createInterface(host.stdout)) {
      const { uiUrl, mcpUrl } = z.object({ uiUrl: z.string(), mcpUrl: z.string() }).parse(JSON.parse(line));
      say(`Data folder       ${settings.GATEHOUSE_HOME}`);
      say(`MCP endpoint      ${mcpUrl}`);
      const vite = await serveWindow(new URL(uiUrl));
      // Vite's own handler would exit before the host has closed its data folder.
      process.removeAllListeners('SIGTERM').on('SIGTERM', () => host.kill());
      await ended;
      await vite.close();
      break;
    }
  } catch (error) {
    host.kill();
    throw error;
  } finally {
    await ended;
  }
  process.exitCode = host.exitCode ?? 1;
}

await main();
