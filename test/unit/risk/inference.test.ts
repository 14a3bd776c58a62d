import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { inferTool } from '../../../electron/scanning/effects/infer-tool.ts';
import { toolFromRow } from './tool-rows.ts';

const hinted = (row, annotations) => inferTool({ ...toolFromRow(row), annotations });
const isOutbound = (tool) => inferTool(tool).labels.includes('outbound');

test.each([
  ['frobnicate', {}, 'unknown', 'none', false],
  ['frobnicate', { readOnlyHint: true }, 'read', 'annotation', false],
  ['frobnicate', { readOnlyHint: 'true' }, 'unknown', 'none', false],
  ['frobnicate', { readOnlyHint: false }, 'write', 'annotation', false],
  ['frobnicate', { readOnlyHint: true, destructiveHint: true }, 'write', 'annotation', true],
  ['get_repo', { readOnlyHint: true }, 'read', 'text', false],
  ['get_repo', { readOnlyHint: false }, 'write', 'annotation', false],
  ['get_repo', { destructiveHint: true }, 'write', 'annotation', false],
  ['edit_file', { destructiveHint: true }, 'write', 'text', false],
  ['edit_file', { readOnlyHint: true }, 'write', 'text', true],
  ['delete_repo', { readOnlyHint: true, destructiveHint: false }, 'destroy', 'text', true],
])('%s with %j is %s, by %s', (row, annotations, effect, basis, conflict) => {
  expect(hinted(row, annotations)).toMatchObject({
    effect,
    basis,
    findings: conflict ? [{ rule: 'annotation-conflict', verdict: 'note' }] : [],
  });
});

test.each([
  ['fetch_page | | url', true],
  ['get_preview | | pageUrl', true],
  ['read_text | Reads a file or a URL. | path', true],
  ['read_text | Reads text. | path isUrl:boolean', true],
  ['fetch | Fetches a URL.', true],
  ['dns_lookup | | domain', true],
  ['check_port | | host', true],
  ['create_event | | title attendees', true],
  ['create_draft | | to', true],
  ['add_comment | | text', true],
  ['run_command | | command', true],
  ['search_mail | | to from', false],
  ['search_web | | query domain', false],
  ['get_host | | host_id', false],
  ['list_pages | | include_url:boolean', false],
  ['get_status | | endpoint=eu,us', false],
  ['write_file | | path content', false],
  ['run_sql | | sql', false],
])('%s: outbound is %s', (row, outbound) => {
  expect(inferTool(toolFromRow(row)).labels).toEqual(outbound ? ['untrusted', 'outbound'] : ['untrusted']);
});

test('an address counts at any depth, but not in a definition that nothing refers to', () => {
  const $defs = { Source: { properties: { where: { anyOf: [{ type: 'string', format: 'uri' }] } } } };
  const reader = (properties) => ({ name: 'read_all', inputSchema: { $defs, properties } });
  expect(isOutbound(reader({ inputs: { type: 'array', items: { $ref: '#/$defs/Source' } } }))).toBe(true);
  expect(isOutbound(reader({ id: { type: 'string' } }))).toBe(false);
});

test('the open world makes a write outbound, and a read only open', () => {
  const open = { openWorldHint: true };
  expect(hinted('update_item', open).labels).toContain('outbound');
  expect(hinted('get_item', open)).toMatchObject({ labels: ['untrusted'], openWorld: true });
  expect(hinted('search | Searches the web.', { openWorldHint: false }).openWorld).toBe(true);
  expect(hinted('get_item', {}).openWorld).toBe(false);
});

test('a schema that refers to itself, or is very deep, is read to its end', () => {
  let deep = { properties: { url: { $ref: '#/$defs/Loop' } } };
  for (let level = 0; level < 20_000; level++) deep = { properties: { inner: deep } };
  const $defs = { Loop: { $ref: '#/$defs/Loop' } };
  expect(isOutbound({ name: 'get_item', inputSchema: { ...deep, $defs } })).toBe(true);
});

test('no description, schema or hint makes a read of a tool that is named for deleting', async () => {
  const prose = fc.array(
    fc.constantFrom('Gets', 'a', 'list', 'is a read-only', '查询', 'and', '.', 'Add two numbers'),
  );
  const schema = fc.dictionary(
    fc.constantFrom('properties', 'required', '$defs', 'anyOf', '$ref'),
    fc.jsonValue(),
  );
  const name = fc.constantFrom('delete_repo', 'repos.delete', 'AcmeDeleteView', 'purge_search', 'add_delete');
  await fc.assert(
    fc.property(name, prose, schema, (each, words, inputSchema) => {
      const tool = {
        name: each,
        description: words.join(' '),
        inputSchema,
        annotations: { readOnlyHint: true },
      };
      expect(inferTool(tool).effect).not.toBe('read');
    }),
    { seed: 1, numRuns: 500 },
  );
});
