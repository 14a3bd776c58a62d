import { InvalidArgumentError, Option, type Command } from 'commander';
import { connectToHost } from '../../api/control/terminal-client.ts';
import { hasDisplay } from '../../app/shell/launch-settings.ts';
import { DEFAULT_PORT, parsePort } from '../../base/port.ts';
import { webPageUrl, type Presenter } from '../../base/presenter.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import { resolveHome } from '../../storage/home.ts';
import { fail, notify, type Output } from '../common/output.ts';
import { readSetUpFile } from '../common/read-input.ts';
import { planLines, shortfallLines, summaryLines } from '../reports/set-up-report.ts';

interface ServeOptions {
  port?: number;
  open?: boolean;
  trustTerminal?: boolean;
  config?: string;
  unattended?: boolean;
}

export function addServeCommands(program: Command, output: Output): void {
  program
    .command('serve')
    .description('run the host without the desktop app, on 127.0.0.1')
    .option(
      '--port <n>',
      `the port; 0 picks a free one (default: GATEHOUSE_PORT, or ${DEFAULT_PORT})`,
      portOf,
    )
    .option('--open', 'open the window in your browser')
    .option('--trust-terminal', 'let commands that widen access run without approval in the window')
    .option('--config <file>', 'apply this set-up file first, without asking')
    .addOption(
      new Option(
        '--unattended',
        'deny whatever would ask, and end with a summary; exits 1 if anything was denied or withheld',
      ).conflicts(['open', 'trustTerminal']),
    )
    .action((options: ServeOptions) => serve(options, output));

  program
    .command('open')
    .description('have the running host show its window')
    .action(async () => {
      if (!(await openWindow(output)))
        throw new UserError('Gatehouse is not running. Start it with "gatehouse" or "gatehouse serve".');
    });
}

export async function openApp(output: Output): Promise<void> {
  if (await openWindow(output)) return;
  const { launchDesktop } = await import('../common/desktop.ts');
  const desktop = await launchDesktop();
  if (desktop.launched) return output.print({ opened: true }, 'Gatehouse is open.');
  notify(`The desktop app cannot start. ${desktop.reason} Doing "gatehouse serve" instead.`);
  await serve({ open: desktop.hasDisplay }, output);
}

async function openWindow(output: Output): Promise<boolean> {
  const host = await connectToHost(resolveHome());
  if (!host) return false;
  const { opened, uiUrl } = await host.host.open.mutate();
  output.print({ opened, ...(uiUrl !== null && { uiUrl }) }, uiUrl ?? 'Gatehouse is open.');
  return true;
}

async function serve(options: ServeOptions, output: Output): Promise<void> {
  const { port, open, trustTerminal, config, unattended: isUnattended = false } = options;
  const setUpFile = config === undefined ? undefined : await readSetUpFile(config);
  const { startHost } = await import('../../app/host.ts');
  const stop = Promise.withResolvers<void>();
  // Not `once`: npm passes Ctrl-C on a second time, which must not cut the shutdown short.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.resolve());
  const presenter = isUnattended ? NO_WINDOW : browserPresenter();
  const host = await startHost({
    home: resolveHome(),
    nodePath: process.execPath,
    port,
    trustTerminal,
    presenter,
    setUpFile,
    isUnattended,
  });
  const { mcpUrl, fromFile } = host;
  if (fromFile) {
    output.aside(planLines(fromFile.plan));
    await Promise.race([
      fromFile.connect().catch((error: unknown) => notify(messageOf(error))),
      stop.promise,
    ]);
    for (const line of shortfallLines(await fromFile.shortfalls())) notify(line);
  }
  const serving = ['Gatehouse is serving. Ctrl-C stops it.', `  Agents connect to  ${mcpUrl}`];
  if (isUnattended) {
    const tokens = fromFile?.lendTokens() ?? {};
    output.print({ mcpUrl, tokens }, [...serving, '  It is unattended: whatever would ask is denied.']);
  } else {
    const uiUrl = host.makeSignInLink();
    output.print({ mcpUrl, uiUrl }, [...serving, `  Window (one use)   ${uiUrl}`]);
  }
  if (trustTerminal === true)
    output.aside(['With --trust-terminal, any program that runs as you can approve calls and widen access.']);
  await reportTampering().catch((error: unknown) => notify(messageOf(error)));
  if (open === true)
    await openBrowser(host.makeSignInLink()).catch((error: unknown) => notify(messageOf(error)));
  await stop.promise;
  const summary = await host.finish();
  if (!summary) return;
  output.print(summary, summaryLines(summary));
  if (!summary.ok) fail('Something was denied or withheld in this run.');
}

/** An agent may read what the job prints, and a link to the window would let it widen its own access. */
const NO_WINDOW: Presenter = {
  showWindow() {
    throw new UserError('This host is unattended, so it has no window.');
  },
  openUrl: () => Promise.reject(new UserError('This host is unattended, so it opens no page.')),
  showWaiting: () => undefined,
};

/** With no window open, nothing else would say why a tool has gone. */
async function reportTampering(): Promise<void> {
  const control = await connectToHost(resolveHome());
  for (const { name, state, withheld } of (await control?.tools.list.query()) ?? [])
    if (state === 'REVOKED_TAMPERED') notify(`${name} is withheld as tampered. ${withheld}`);
}

export function browserPresenter(): Presenter {
  let announced = new Set<string>();
  return {
    async showWindow(makeSignInLink) {
      try {
        await openBrowser(makeSignInLink());
      } catch (error) {
        // Whoever started the host was given a link too; the command that asked may be an agent's.
        notify(`Window (one use)   ${makeSignInLink()}`);
        throw new UserError(
          `${messageOf(error)} A new link is in the terminal where "gatehouse serve" runs.`,
        );
      }
    },
    openUrl: async (url) => openBrowser(webPageUrl(url)),
    showWaiting(waiting) {
      for (const { id, title, body } of waiting) if (!announced.has(id)) notify(`${title}: ${body}`);
      announced = new Set(waiting.map(({ id }) => id));
    },
  };
}

async function openBrowser(link: string): Promise<void> {
  if (!hasDisplay(process.platform, process.env))
    throw new UserError('There is no display to open a browser on.');
  const { default: open } = await import('open');
  await open(link);
}

function portOf(text: string): number {
  const port = parsePort(text);
  if (port === undefined) throw new InvalidArgumentError('A port is a number from 0 to 65535.');
  return port;
}
