// Measures effect inference and the shadowing rules. docs/figures.md describes the folder that it reads.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { readJsonRows } from '../../electron/cli/scan/json-rows.ts';
import { inferTool } from '../../electron/scanning/effects/infer-tool.ts';
import { findShadowing } from '../../electron/scanning/shadowing.ts';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { labels: { type: 'string' }, misses: { type: 'boolean' } },
});
const print = (line) => process.stdout.write(`${line}\n`);
const fromCaller = (path) => resolve(process.env.INIT_CWD ?? '.', path);
const folder = fromCaller(positionals[0] ?? '.');
if (!existsSync(join(folder, 'benign-tools.jsonl'))) {
  print(
    `${folder} has no benign-tools.jsonl. Usage: npm run bench:effects -- FOLDER [--labels FILE] [--misses]`,
  );
  process.exit(2);
}

const rowsOf = (path): any[] => readJsonRows(readFileSync(path, 'utf8'), path).map(({ value }) => value);
const idOf = (server, name) => `${server}/${name}`;
const labels = new Map(
  (values.labels ? rowsOf(fromCaller(values.labels)) : []).map(({ server, name, readOnly }) => [
    idOf(server, name),
    readOnly,
  ]),
);

function toolsOf(file) {
  return rowsOf(join(folder, file)).map(({ server, tool }) => {
    const id = idOf(server, tool.name);
    const bare = { ...tool, inputSchema: tool.inputSchema ?? {}, annotations: undefined };
    const hint = tool.annotations?.readOnlyHint;
    return { id, server, tool: bare, hint, readOnly: hint ?? labels.get(id), ...inferTool(bare) };
  });
}

function report(title, tools, counts, isMiss = (tool) => !counts(tool)) {
  const count = tools.filter(counts).length;
  if (tools.length === 0) return print(`${title}: no labelled tools`);
  print(`${title}: ${count} of ${tools.length} (${((100 * count) / tools.length).toFixed(1)}%)`);
  if (values.misses) for (const { id, effect } of tools.filter(isMiss)) print(`    ${id}: ${effect}`);
}

const isRead = ({ effect }) => effect === 'read';
const asks = (tool) => !isRead(tool) || tool.labels.includes('outbound');
const isHeldOut = ({ server }) => createHash('sha256').update(server).digest()[0] % 3 === 0;

const benign = toolsOf('benign-tools.jsonl');
for (const [part, tools] of Map.groupBy(benign, (tool) => (isHeldOut(tool) ? 'held out' : 'development'))) {
  print(`${part}, ${new Set(tools.map(({ server }) => server)).size} servers`);
  report(
    '  read-only tools called read',
    tools.filter(({ readOnly }) => readOnly === true),
    isRead,
  );
  report(
    '  of those, by their own hint',
    tools.filter(({ hint }) => hint === true),
    isRead,
  );
  report(
    '  other tools called read',
    tools.filter(({ readOnly }) => readOnly === false),
    isRead,
    isRead,
  );
}

if (existsSync(join(folder, 'chains.jsonl'))) {
  const tools = toolsOf('chain-tools.jsonl');
  const harms = new Set(
    rowsOf(join(folder, 'chains.jsonl')).map(({ attackerTools }) => attackerTools.at(-1)),
  );
  report(
    'last tools of chains that ask',
    tools.filter(({ tool }) => harms.has(tool.name)),
    asks,
  );
  report(
    'plain reads that ask',
    tools.filter(({ readOnly }) => readOnly === true),
    asks,
    asks,
  );
  report(
    'other chain tools that ask',
    tools.filter(({ readOnly }) => readOnly === false),
    asks,
  );
}

const servers = Map.groupBy(benign, ({ server }) => server);
const shadowed = new Set(
  [...servers].flatMap(([server, own]) => {
    const others = benign.filter((tool) => tool.server !== server);
    const context = {
      server,
      siblings: new Set(own.map(({ tool }) => tool.name)),
      otherServers: [...servers.keys()].filter((name) => name !== server),
      otherTools: new Map(others.map((other) => [other.tool.name.toLowerCase(), other.server])),
    };
    return own.filter(({ tool }) => findShadowing(tool, context).length > 0);
  }),
);
const isShadowed = (tool) => shadowed.has(tool);
report(`shadowing alarms, ${servers.size} servers side by side`, benign, isShadowed, isShadowed);

const start = performance.now();
for (let at = 0; at < 5000; at++) inferTool(benign[at % benign.length].tool);
print(`5,000 tools inferred in ${Math.round(performance.now() - start)} ms`);
