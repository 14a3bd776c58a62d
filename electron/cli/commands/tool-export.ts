import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { countOf } from '#shared/count.ts';
import { parseExact } from '#shared/exact-json.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { UserError } from '../../base/user-error.ts';
import type { Output } from '../common/output.ts';
import { withControl } from '../common/with-control.ts';

export function addToolExportCommand(tool: Command, output: Output): void {
  tool
    .command('export <names...>')
    .description('print a tool as a tool file: its published version, if it has one. Several give a list')
    .option('--draft', 'take the draft instead')
    .option('--server <dir>', 'write them as an MCP server that enforces their grants without Gatehouse')
    .action(async (names: string[], { draft = false, server }: { draft?: boolean; server?: string }) => {
      if (server === '') throw new UserError('Give --server a folder.');
      await withControl(async (control) => {
        const found = await Promise.all(names.map((name) => control.tools.named.query({ name })));
        const wanted = [...new Set(found.map(({ key }) => key))].map((key) => ({ key, draft }));
        if (server !== undefined) {
          const tools = await Promise.all(wanted.map((each) => control.toolFiles.forServer.query(each)));
          return exportServer(resolve(server), tools, output);
        }
        const files = await Promise.all(wanted.map((each) => control.toolFiles.export.query(each)));
        const texts = files.map(({ text }) => text);
        if (names.length === 1) return output.printFile(texts.join(''));
        const specs = texts.map((text) => parseExact(text));
        return output.printFile(`${JSON.stringify(specs, null, 2)}\n`);
      });
    });
}

async function exportServer(folder: string, tools: ToolDefinition[], output: Output): Promise<void> {
  const { SERVER_SCRIPT, writeServer } = await import('../authoring/write-server.ts');
  const { clientConfigOf, needsApproval, secretsOf } = await import('../authoring/server-readme.ts');
  const twice = tools.find(({ name }, at) => tools.findIndex((other) => other.name === name) !== at);
  if (twice) throw new UserError(`Two of these drafts are named ${twice.name}. Rename one.`);
  const config = clientConfigOf(writeServer(folder, tools), join(folder, SERVER_SCRIPT));
  const secrets = secretsOf(tools);
  const asking = tools.filter((tool) => needsApproval(tool)).map(({ name }) => name);
  output.print({ folder, tools: tools.map(({ name }) => name), secrets, needApproval: asking, config }, [
    `Wrote a server with ${countOf(tools.length, 'tool')} to ${folder}. Add it to your client's config:`,
    ...JSON.stringify(config, null, 2).split('\n'),
    ...(secrets.length > 0 ? [`Fill in ${secrets.join(', ')}. No secret's value was exported.`] : []),
    ...(asking.length > 0 ? [`The server asks in the client before each call of ${asking.join(', ')}.`] : []),
    'It has no undo, flow guard or audit log. See its README.md.',
  ]);
}
