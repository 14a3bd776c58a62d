import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { agentNameSchema } from '#shared/agent-profile.ts';
import { hasDisplay } from '../../app/shell/launch-settings.ts';
import { codeOf, messageOf, UserError } from '../../base/user-error.ts';
import { stdioCredentialPath } from '../../state/agents/stdio-credentials.ts';
import { resolveHome } from '../../storage/home.ts';
import { findHost, startInBackground, WINDOWLESS_COMMAND } from '../common/background-host.ts';
import { parsedBy } from '../common/option-values.ts';
import { fail } from '../common/output.ts';
import { browserPresenter } from './serve.ts';

/** Long enough for a client's first request, whose answer it shows more readily than our stderr. */
const TO_EXPLAIN_MS = 1000;

export function addStdioCommands(program: Command): void {
  program
    .command('stdio')
    .description('speak MCP on stdin and stdout, for a client to launch; starts Gatehouse if need be')
    .option('--agent <name>', 'the agent to act as', parsedBy(agentNameSchema), 'default')
    .action(({ agent }: { agent: string }) => bridge(resolveHome(), agent));

  program.command(WINDOWLESS_COMMAND, { hidden: true }).action(serveWindowless);
}

async function bridge(home: string, agent: string): Promise<void> {
  const { Bridge } = await import('../../api/mcp/bridge/bridge.ts');
  const readCredential = () => credentialOf(home, agent);
  // The first start of a home makes the credential of `default`.
  function requireCredential(): void {
    if (agent.toLowerCase() !== 'default') readCredential();
  }
  async function start(): Promise<void> {
    requireCredential();
    await startInBackground(home);
  }
  const ends = [untilSignalled()];
  try {
    requireCredential();
  } catch (error) {
    fail(messageOf(error));
    ends.push(delay(TO_EXPLAIN_MS));
  }
  const carrier = new Bridge({ agent, find: () => findHost(home), start, readCredential }, (message) =>
    process.stdout.write(`${JSON.stringify(message)}\n`),
  );
  await Promise.race([carrier.serve(process.stdin), ...ends]);
  await carrier.close();
  process.stdout.write('', () => process.exit());
}

function credentialOf(home: string, agent: string): string {
  const path = stdioCredentialPath(home, agent);
  try {
    const token = readFileSync(path, 'utf8').trim();
    if (/^[!-~]+$/.test(token)) return token;
    throw new Error('it is damaged');
  } catch (error) {
    throw new UserError(
      codeOf(error) === 'ENOENT'
        ? `The agent ${agent} has no credential for "gatehouse stdio" in ${home}. Make one with "gatehouse agent connect CLIENT --agent ${agent}".`
        : `Cannot use ${path}: ${messageOf(error)}. Replace it with "gatehouse agent rotate ${agent}".`,
    );
  }
}

/** As `serve`, but its output goes to a file, and so must never hold a link that signs a browser in. */
async function serveWindowless(): Promise<void> {
  const { startHost } = await import('../../app/host.ts');
  const { adoptLoginSettings } = await import('../../app/login-settings.ts');
  adoptLoginSettings();
  const stopped = untilSignalled();
  const browser = browserPresenter();
  const host = await startHost({
    home: resolveHome(),
    nodePath: process.execPath,
    presenter: {
      ...browser,
      async showWindow(makeSignInLink) {
        if (hasDisplay(process.platform, process.env)) return browser.openUrl(makeSignInLink());
        throw new UserError(
          `A client started this host with no display, so it has no window. End it (process ${process.pid}) and run "gatehouse", which opens the window or prints a link to it. Clients reconnect by themselves; a call that was waiting has to be made again.`,
        );
      },
    },
  });
  await stopped;
  await host.close();
}

function untilSignalled(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}
