import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Candidate, ConfigView } from '#shared/upstream/client-config/views.ts';
import { thisUser } from '../../clients/import/locations.ts';
import { fail, oneLine, table, type Output } from '../common/output.ts';
import { readInputFile } from '../common/read-input.ts';
import { withControl } from '../common/with-control.ts';

export function addServerImportCommands(server: Command, output: Output): void {
  server
    .command('import <file>')
    .description("store the servers in an MCP client's config, disabled; launches nothing")
    .option('--dry-run', 'only show what would be stored')
    .action((file: string, { dryRun = false }: { dryRun?: boolean }) => importFile(file, dryRun, output));

  server
    .command('discover')
    .description(
      'list the servers that your MCP clients reach without Gatehouse, and their plain-text secrets',
    )
    .option('--project <folder>', 'the project whose configs are read too (default: this folder)')
    .action(({ project = '.' }: { project?: string }) => discover(resolve(project), output));
}

async function importFile(file: string, dryRun: boolean, output: Output): Promise<void> {
  const source = { text: await readInputFile(file), ...(file !== '-' && { path: resolve(file) }) };
  const { servers, problems } = await withControl((control) =>
    control.clients.import.mutate({ source, dryRun, user: thisUser() }),
  );
  const isNew = ({ behindAs }: Candidate) => behindAs === null;
  const rows = servers.map((server) => [
    server.freeName,
    isNew(server) ? (dryRun ? 'would be stored' : 'stored') : 'already there',
    server.target,
  ]);
  const next =
    'They are disabled. Start each with "gatehouse server start NAME", accept its tools, and then remove it from the client.';
  output.print(
    servers.map((server) => ({ ...jsonOf(server), name: server.freeName, stored: isNew(server) && !dryRun })),
    [
      ...table(['NAME', 'STATE', 'TARGET'], rows, ''),
      ...paragraph(
        servers
          .filter(isNew)
          .flatMap(({ freeName, notes }) => notes.map(({ text }) => `${freeName}: ${text}`)),
      ),
      ...paragraph(!dryRun && servers.some(isNew) ? [next] : []),
    ],
  );
  for (const problem of problems) fail(oneLine(`${file}: ${problem}`));
  if (servers.length + problems.length === 0)
    fail(
      oneLine(
        `${file} has no servers to import. "gatehouse server discover" lists the configs that have some.`,
      ),
    );
}

async function discover(projectDir: string, output: Output): Promise<void> {
  const configs = await withControl((control) =>
    control.clients.discover.query({ projectDir, user: thisUser() }),
  );
  const servers = configs.flatMap(({ client, path, servers: own }) =>
    own.map((server) => ({ ...jsonOf(server), client, path })),
  );
  const problems = configs.flatMap(({ path, problems: own }) => own.map((problem) => ({ path, problem })));
  output.print({ servers, problems }, [
    ...configs.flatMap(describeConfig),
    servers.length > 0
      ? 'Clients reach these without Gatehouse. Import them with "gatehouse server import FILE", and then remove them from the client.'
      : `No server was found outside Gatehouse. Client configs read: ${configs.length}.`,
  ]);
}

function describeConfig({ client, path, servers, problems }: ConfigView): string[] {
  if (servers.length + problems.length === 0) return [];
  const rows = servers.map(({ entry, section, disabled, behindAs, target }) => [
    section === null ? entry : `${entry} (${section})`,
    `${disabled ? 'disabled' : 'direct'}${behindAs === null ? '' : `, also behind Gatehouse as ${behindAs}`}`,
    target,
  ]);
  const secrets = servers.flatMap(({ entry, plainSecrets }) =>
    plainSecrets.map(
      ({ label, file }) => `Secret in plain text: ${label} of ${entry}${file === path ? '' : `, in ${file}`}`,
    ),
  );
  const lines = [
    ...(rows.length > 0 ? table(['NAME', 'STATE', 'TARGET'], rows, '') : []),
    ...[...secrets, ...problems.map((problem) => `Not read: ${problem}`)].map(oneLine),
  ];
  return [oneLine(`${client}: ${path}`), ...lines.map((line) => `  ${line}`), ''];
}

function jsonOf({ name, entry, section, disabled, behindAs, launch, plainSecrets, notes }: Candidate) {
  const target =
    launch.transport === 'stdio'
      ? { command: launch.command, args: launch.args, url: null, env: launch.env, cwd: launch.cwd }
      : { command: null, args: [], url: launch.url, headers: launch.headers };
  return {
    name,
    ...target,
    transport: launch.transport,
    entry,
    section,
    disabled,
    behindAs,
    plainSecrets: plainSecrets.map(({ label }) => label),
    notes,
  };
}

function paragraph(lines: string[]): string[] {
  return lines.length > 0 ? ['', ...lines.map(oneLine)] : [];
}
