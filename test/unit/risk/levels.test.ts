import { describe, expect, test } from 'vitest';
import { localLaunch, remoteLaunch } from '#shared/upstream/catalog/catalog-entry.ts';
import { serverRiskOf } from '#shared/upstream/risk/server-risk.ts';
import { toolChoicesSchema } from '#shared/upstream/server-views.ts';
import { assessTool } from '../../../electron/tools/servers/assess-tool.ts';

const KEY = [{ name: 'Authorization', value: 'Bearer abc', secret: true }];
const UNKNOWN = 'https://mcp.example.com/mcp';
const KNOWN = 'https://mcp.deepwiki.com/mcp';
const riskOf = (launch, facts = {}) => serverRiskOf({ launch, vouched: false, oauthScopes: null, ...facts });

describe('a server', () => {
  test.each([
    ['a program', localLaunch('node', ['server.js']), {}, 'L1', false],
    ['an exact package', localLaunch('npx', ['-y', 'notes@1.2.3']), {}, 'L1', false],
    ['a package with no version', localLaunch('npx', ['-y', 'notes']), {}, 'L2', false],
    ['a package in a range', localLaunch('uvx', ['notes>=1']), {}, 'L2', false],
    ['loopback', remoteLaunch('http://127.0.0.1:9/mcp', KEY), {}, 'L1', false],
    ['IPv6 loopback', remoteLaunch('http://[::1]:9/mcp'), {}, 'L1', false],
    ['a name that starts like loopback', remoteLaunch('https://localhost.example.com'), {}, 'L5', true],
    ['in the catalog, with a key', remoteLaunch(KNOWN, KEY), {}, 'L2', false],
    ['in the catalog, with none', remoteLaunch(KNOWN), {}, 'L2', true],
    ['unknown, with a key', remoteLaunch(UNKNOWN, KEY), {}, 'L3', false],
    ['unknown, signed in', remoteLaunch(UNKNOWN), { oauthScopes: [] }, 'L3', false],
    ['on a private network', remoteLaunch('https://10.0.0.5/mcp', KEY), {}, 'L3', false],
    ['a key over plain http', remoteLaunch('http://mcp.example.com', KEY), {}, 'L4', false],
    ['a key in a plain http URL', remoteLaunch('http://mcp.example.com?api_key=abc'), {}, 'L4', false],
    ['unknown, with no key', remoteLaunch(UNKNOWN), {}, 'L5', true],
    ['unknown, with an empty key', remoteLaunch(UNKNOWN, [{ ...KEY[0], value: 'Bearer ' }]), {}, 'L5', true],
    ['vouched for, with no key', remoteLaunch(UNKNOWN), { vouched: true }, 'L3', true],
    ['an admin scope', remoteLaunch(KNOWN), { oauthScopes: ['read', 'admin:org'] }, 'L2', true],
    ['a delete scope', remoteLaunch(KNOWN), { oauthScopes: ['delete_repo'] }, 'L2', true],
    ['a scope for everything', remoteLaunch(KNOWN), { oauthScopes: ['*'] }, 'L2', true],
    ['a scope to read everything', remoteLaunch(KNOWN), { oauthScopes: ['User.Read.All'] }, 'L2', false],
  ])('%s', (_, launch, facts, level, floorsWrites) => {
    const server = riskOf(launch, facts);
    expect(server.level).toBe(level);
    expect(assess({ server, effect: 'read' }).inherent).toBe(level);
    expect(assess({ server, effect: 'write' }).inherent).toBe(
      floorsWrites ? 'L5' : level > 'L3' ? level : 'L3',
    );
  });
});

function assess({
  effect = 'read',
  labels = ['untrusted'],
  openWorld = false,
  tool = {},
  choices = {},
  ...facts
}) {
  return assessTool({
    tool: { name: 'thing', description: 'Does a thing.', inputSchema: {}, ...tool },
    server: riskOf(localLaunch('node', [])),
    inferred: { effect, labels, openWorld },
    choices: toolChoicesSchema.parse(choices),
    trustContent: false,
    hasScannerFinding: false,
    ...facts,
  });
}

describe('a tool', () => {
  test.each([
    [{ effect: 'read' }, 'L1', 'L1', 'none'],
    [{ openWorld: true }, 'L2', 'L2', 'none'],
    [{ labels: ['outbound'] }, 'L3', 'L3', 'none'],
    [{ effect: 'write' }, 'L3', 'L3', 'none'],
    [{ effect: 'unknown' }, 'L3', 'L3', 'none'],
    [{ effect: 'admin' }, 'L4', 'L3', 'auto'],
    [{ tool: { description: ' ' } }, 'L4', 'L3', 'auto'],
    [{ tool: { description: '', annotations: { readOnlyHint: true } } }, 'L1', 'L1', 'none'],
    [{ effect: 'write', tool: { annotations: { destructiveHint: true } } }, 'L4', 'L3', 'auto'],
    [{ effect: 'destroy' }, 'L5', 'L4', 'auto'],
    [{ effect: 'execute' }, 'L5', 'L4', 'auto'],
    [{ effect: 'execute', hasScannerFinding: true }, 'L5', 'L5', 'auto'],
    [{ effect: 'execute', choices: { approval: 'confirm' } }, 'L5', 'L5', 'confirm'],
    [{ choices: { approval: 'human' } }, 'L1', 'L1', 'human'],
  ])('%j is %s, shown as %s', (facts, inherent, effective, approval) => {
    const posture = assess(facts);
    expect(posture).toMatchObject({ inherent, effective, approval });
    expect(posture.reasons[0].level).toBe(inherent);
  });

  test.each([
    [{ effect: 'execute', choices: { effect: 'read' } }, { inherent: 'L1' }, true],
    [{ choices: { effect: 'destroy' } }, { inherent: 'L5' }, false],
    [{ labels: ['outbound'], choices: { labels: [] } }, { inherent: 'L1' }, true],
    [{ labels: ['untrusted', 'outbound'], trustContent: true }, { labels: ['outbound'] }, true],
  ])('the correction in %j is marked only if it lowers risk', (facts, expected, marked) => {
    const posture = assess(facts);
    expect(posture).toMatchObject(expected);
    expect(posture.reasons.some(({ mark }) => mark === 'corrected')).toBe(marked);
  });
});
