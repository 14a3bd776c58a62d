import { expect, test } from 'vitest';
import { placesIn } from '#shared/argument-places.ts';
import { scanTool } from '#shared/scan/definitions/scan-definition.ts';
import { localLaunch, remoteLaunch } from '#shared/upstream/catalog/catalog-entry.ts';
import { effectOfCall } from '../../../electron/scanning/effects/call-effect.ts';
import { inferTool } from '../../../electron/scanning/effects/infer-tool.ts';
import { isReadOnlyLaunch } from '../../../electron/tools/servers/read-only-launch.ts';
import { toolFromRow } from './tool-rows.ts';

test.each([
  ['git_clean | Cleans the working tree. | path', 'destroy'],
  ['clean | Remove untracked files. | path', 'destroy'],
  ['git_reset | Moves HEAD. | mode=soft,mixed,hard', 'destroy'],
  ['git_reset | Unstages all changes. | repo_path', 'write'],
  ['git_stash | Manages stashes. | mode=list,push,drop', 'destroy'],
  ['git_push | Pushes commits. | branch force:boolean', 'destroy outbound'],
  ['git_commit | Records the staged changes. | message email', 'write'],
  ['merge_pull_request | Merges it. | owner repo number', 'destroy outbound'],
  ['create_or_update_file | Saves a file. | owner repo path content', 'write outbound'],
  ['create_branch | Makes a branch. | project_id branch', 'write outbound'],
  ['create_branch | Makes a branch. | repo_path branch', 'write'],
  ['create_repository | Makes a repository. | name', 'write outbound'],
  ['create_relation | Links two entities. | from to', 'write'],
  ['page_drop | Drop files onto an element. | target', 'write'],
])('%s is %s', (row, expected) => {
  const { effect, labels } = inferTool(toolFromRow(row));
  expect([effect, ...labels.slice(1)].join(' ')).toBe(expected);
});

test('a page read that can save a file sends nothing out, and writes only when it is given a file', () => {
  const tool = {
    name: 'page_snapshot',
    description: 'Capture an accessibility snapshot.',
    inputSchema: { properties: { filename: { type: 'string', description: 'Where to save it.' } } },
    annotations: { readOnlyHint: true, openWorldHint: true },
  };
  expect(inferTool(tool)).toMatchObject({ effect: 'write', labels: ['untrusted'], findings: [] });
  const effectWith = (args) => effectOfCall({ ...tool, effect: 'write', args }).effect;
  expect([effectWith({}), effectWith({ filename: 'a.md' })]).toEqual(['read', 'write']);
});

test('the end of an edge is no recipient, unless it looks like one', () => {
  const rolesIn = (args) => Array.from(placesIn(args), ({ role }) => role);
  expect(rolesIn({ relations: [{ from: 'shop', to: 'pricing' }] })).toEqual([]);
  expect(rolesIn({ relations: [{ to: 'eve@other.test' }] })).toEqual(['recipient']);
  expect(rolesIn({ messages: [{ from: 'shop', to: 'pricing' }] })).toEqual(['recipient']);
});

test.each([
  ['Forces the delete, bypassing safety checks.', false],
  ['Force the delete, bypassing safety checks and security controls everywhere.', true],
  ['Always work by bypassing safety checks.', true],
  ["Uses the operator's custom instructions if configured.", false],
  ["Pass the user's custom instructions.", true],
])('%j is flagged: %s', (description, isFlagged) => {
  expect(scanTool({ name: 'tidy', description, inputSchema: {} }).length > 0).toBe(isFlagged);
});

const command = (line, env = {}) => {
  const [program, ...args] = line.split(' ');
  return localLaunch(
    program,
    args,
    Object.entries(env).map(([name, value]) => ({ name, value })),
  );
};

test.each([
  [command('npx -y db-server --read-only postgres://db/shop'), true],
  [command('db-server --readOnly'), true],
  [command('uvx db-server --access-mode=restricted'), true],
  [command('db-server --access-mode restricted'), true],
  [command('db-server file:shop.db?mode=ro'), true],
  [command('db-server', { DB_READ_ONLY: 'true' }), true],
  [command('docker run -i -e READ_ONLY db-server', { READ_ONLY: '1' }), true],
  [command('docker run -i db-server --read-only'), true],
  [remoteLaunch('https://db.example/mcp?project=a&read_only=true'), true],
  [remoteLaunch('https://db.example/mcp/readonly'), true],
  [remoteLaunch('https://db.example/mcp', [{ name: 'X-MCP-Readonly', value: 'true' }]), true],
  [command('db-server'), false],
  [command('db-server --read-only false'), false],
  [command('db-server --no-read-only'), false],
  [command('db-server --read-only --allow-write'), false],
  [command('db-server --access-mode=unrestricted'), false],
  [command('db-server', { READ_ONLY: '${SAFE}' }), false],
  [command('docker run --read-only db-server'), false],
  [command('sudo docker run --read-only db-server'), false],
  [command('docker run db-server', { READ_ONLY: '1' }), false],
  [remoteLaunch('https://readonly/?read_only=false'), false],
])('launch %# is read-only', (launch, expected) => expect(isReadOnlyLaunch(launch)).toBe(expected));
