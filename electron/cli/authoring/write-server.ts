import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { z } from 'zod';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { MANIFEST_FILE, RUNTIME_FOLDER, type Manifest } from '../../app/tool-server/manifest.ts';
import { INSTALLATION, VERSION } from '../../base/installation.ts';
import { UserError } from '../../base/user-error.ts';
import { serverReadme } from './server-readme.ts';

export const SERVER_SCRIPT = 'server.cjs';
/** What an export wrote, by which the next one knows that it may replace the folder. */
const RECORD_FILE = '.exported.json';
const recordSchema = z.object({ id: z.string(), hashes: z.record(z.string(), z.string()) });
const NOT_NEEDED = new Set(['hook.cjs', 'proof.cjs', 'gatehouse.d.ts', '.npmignore']);

/** Any Node must be able to parse it. */
const LAUNCHER = `#!/usr/bin/env node
if (/^v(24|26)\\./.test(process.version)) {
  require('./${RUNTIME_FOLDER}/tool-server.cjs').serve(__dirname);
} else {
  console.error('This server needs Node 24 or 26, and this is Node ' + process.version.slice(1) + '. Get one from https://nodejs.org.');
  process.exitCode = 1;
}
`;

/** Writes the package into a folder that is new, empty, or an earlier export that nobody has changed. */
export function writeServer(folder: string, tools: ToolDefinition[]): Manifest {
  const earlier = earlierExportIn(folder);
  const words = basename(folder)
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const name = words?.join('-').slice(0, 100) ?? 'tools';
  const id = earlier.id ?? `${name}-${randomBytes(4).toString('hex')}`;
  const manifest = { name, version: VERSION, id, tools };
  const { root, workerDir } = INSTALLATION;
  const files = new Map<string, string | Buffer>([
    [
      'package.json',
      asJson({
        name,
        version: '1.0.0',
        description: `An MCP server with ${tools.map((tool) => tool.name).join(', ')}`,
        bin: { [name]: SERVER_SCRIPT },
        files: [SERVER_SCRIPT, MANIFEST_FILE, RUNTIME_FOLDER],
        engines: { node: '24 || 26' },
      }),
    ],
    [SERVER_SCRIPT, LAUNCHER],
    [MANIFEST_FILE, asJson(manifest)],
    ['README.md', serverReadme(manifest)],
    [`${RUNTIME_FOLDER}/LICENSE`, readFileSync(join(root, 'LICENSE'))],
  ]);
  for (const path of filesIn(workerDir))
    if (!NOT_NEEDED.has(path)) files.set(`${RUNTIME_FOLDER}/${path}`, readFileSync(join(workerDir, path)));

  for (const path of earlier.files) rmSync(join(folder, path));
  const hashes = Object.fromEntries(Array.from(files, ([path, content]) => [path, hashOf(content)]));
  // The record goes first, so that an export that was cut short can be run again.
  for (const [path, content] of [[RECORD_FILE, asJson({ id, hashes })] as const, ...files]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { flag: 'wx', mode: path === SERVER_SCRIPT ? 0o755 : 0o644 });
  }
  return manifest;
}

function earlierExportIn(folder: string): { id?: string | undefined; files: string[] } {
  const entry = statSync(folder, { throwIfNoEntry: false });
  if (entry && !entry.isDirectory()) throw new UserError(`${folder} is not a folder.`);
  const [first] = entry ? readdirSync(folder) : [];
  if (first === undefined) return { files: [] };
  const record = readRecord(join(folder, RECORD_FILE));
  const files = record ? filesIn(folder) : [];
  const isAsWritten = (path: string) =>
    path === RECORD_FILE ||
    (record?.hashes[path] !== undefined && record.hashes[path] === hashOf(readFileSync(join(folder, path))));
  const foreign = record ? files.find((path) => !isAsWritten(path)) : first;
  if (foreign === undefined) return { id: record?.id, files };
  throw new UserError(
    `${folder} holds ${foreign}, which is not as an export wrote it, so nothing was written. Name a new or empty folder.`,
  );
}

function readRecord(file: string) {
  try {
    return recordSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
}

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'));
}

function hashOf(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
