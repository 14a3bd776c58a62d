import { packageOf } from '#shared/upstream/package-runner.ts';
import { serverAddressOf } from '#shared/upstream/risk/server-address.ts';
import type { Database } from '../../../storage/database.ts';
import { maskedConfig, namedSecretsOf } from '../../../tools/servers/launch-values.ts';
import { withheldOf } from '../../../tools/servers/offer.ts';
import type { ReviewedItem, ServerReview } from '../../../tools/servers/review.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import type { UpstreamServer } from '../../../tools/servers/upstream-server.ts';
import { listOf, NO_SANDBOX_FIX, type RowCause } from './causes.ts';
import { holdsHomeFolder } from './tool-causes.ts';

type ServerCause = Pick<RowCause, 'rows' | 'rule' | 'text' | 'fix'> & Partial<RowCause>;

/** A server that is disabled weakens nothing. */
export function serverCauses(servers: Servers, database: Database): RowCause[] {
  const running = servers.all().filter(({ record }) => record.enabled);
  return [
    ...unsealedServers(servers, database),
    ...running.flatMap((server) => {
      const review = servers.reviewOf(server);
      return [
        ...launchCauses(server, review),
        ...sandboxCauses(server, review),
        ...trustCauses(server, review),
        ...reviewCauses(server, review),
      ].map((cause): RowCause => ({
        status: 'Partial',
        place: { screen: 'server', name: server.name, tab: 'settings' },
        ...cause,
      }));
    }),
  ];
}

function unsealedServers(servers: Servers, database: Database): RowCause[] {
  return database
    .prepare<[], string>("SELECT substr(id, 8) FROM ledger_mismatches WHERE id GLOB 'server:*'")
    .pluck()
    .all()
    .filter((name) => !servers.find(name))
    .map((name) => ({
      rows: ['MCP04'],
      rule: 'tampered',
      status: 'Partial',
      text: `The settings of the server ${name} were changed outside Gatehouse, so it is not started.`,
      fix: 'Find out what changed them, then add the server again.',
      place: { screen: 'servers' },
    }));
}

function* launchCauses(
  { name, config, record }: UpstreamServer,
  { risk }: ServerReview,
): Generator<ServerCause> {
  const { launch } = config;
  const secrets = namedSecretsOf(config);
  if (launch.transport === 'stdio') {
    const launched = packageOf(maskedConfig(config).launch);
    if (launched?.exact === false)
      yield {
        rows: ['MCP04'],
        rule: 'unpinned-package',
        text: `${name} runs whichever release of ${launched.name} ${launched.runner} finds at launch.`,
        fix: 'Name an exact version in its command.',
      };
    if (secrets.some(({ found }) => found))
      yield {
        rows: ['MCP01'],
        rule: 'secret-in-command',
        text: `${name} gets a secret on its command line, which any program on this machine can list.`,
        fix: 'Pass it in a variable, if the server takes one.',
      };
    return;
  }
  const { place, plainHttp, holdsCredential } = serverAddressOf(launch.url);
  if (plainHttp && place !== 'loopback') {
    const sendsCredential =
      holdsCredential || record.oauthScopes !== null || launch.headers.some(({ secret }) => secret);
    yield {
      rows: sendsCredential ? ['MCP01', 'MCP07', 'MCP10'] : ['MCP07', 'MCP10'],
      rule: 'plain-http',
      text: `${name} is reached over plain http, so anyone on the way can pose as it and read its calls${sendsCredential ? ' and its credential' : ''}.`,
      fix: 'Use its https address.',
    };
  }
  if (risk.reasons.some(({ text }) => text.endsWith('(no-auth-unknown)')))
    yield {
      rows: ['MCP07'],
      rule: 'server-without-sign-in',
      text: `${name} is remote, is not in the catalog, and takes calls from anyone.`,
      fix: 'Sign in or add its key; or vouch for it if you know who runs it.',
    };
  if (risk.nonReadFloors.some(({ text }) => text.endsWith('(privileged-scope)')))
    yield {
      rows: ['MCP02'],
      rule: 'privileged-scope',
      text: `The sign-in to ${name} grants sweeping rights: ${listOf(record.oauthScopes ?? [])}.`,
      fix: 'Sign in again with narrower scopes.',
    };
}

function* sandboxCauses({ name, config }: UpstreamServer, { sandbox }: ServerReview): Generator<ServerCause> {
  if (config.launch.transport !== 'stdio') return;
  const { off, wide, secretFiles } = sandbox;
  if (off) {
    const fixes = {
      chosen: `Enable its sandbox: gatehouse server set ${name} --sandbox`,
      unavailable: NO_SANDBOX_FIX,
      outside: 'Launch the server directly, or limit its files and network in that command.',
    };
    yield {
      rows: ['MCP01', 'MCP04', 'MCP05'],
      rule: 'unsandboxed',
      text: `${name}: ${off.text}`,
      fix: fixes[off.cause],
    };
    return;
  }
  if (wide)
    yield {
      rows: ['MCP04', 'MCP05', 'MCP10'],
      rule: 'wide-grants',
      text: `${name} can read and write your home folder, apart from keys and logins, and connect to any address.`,
      fix: `Keep only what its launch names: gatehouse server set ${name} --reset-grants`,
    };
  if (secretFiles.length > 0)
    yield {
      rows: ['MCP01'],
      rule: 'secret-granted',
      text: `${name} can read the secrets in ${listOf(secretFiles)}.`,
      fix: 'Revoke that grant, and give it a key of its own as a stored secret.',
    };
}

function* trustCauses(server: UpstreamServer, { tools, sandbox }: ServerReview): Generator<ServerCause> {
  const { name, config } = server;
  if (config.trustContent)
    yield {
      rows: ['MCP06'],
      rule: 'content-trusted',
      text: `What ${name} returns counts as trusted, so it puts an agent under the flow guard only if the scanner flags it.`,
      fix: 'Stop trusting its content, unless only people you trust can write there.',
    };
  if (config.allowSampling)
    yield {
      rows: ['MCP10'],
      rule: 'sampling',
      text: `${name} may put its own questions to the calling agent's model.`,
      fix: 'Disable sampling for it.',
    };
  const named = config.launch.transport === 'stdio' ? config.launch.args : [];
  const granted = sandbox.wide ? [] : [...sandbox.read, ...sandbox.write];
  const folder = [...config.roots, ...named, ...granted].find(holdsHomeFolder);
  if (folder !== undefined)
    yield {
      rows: ['MCP10'],
      rule: 'whole-home-folder',
      text: `${name} is pointed at all of ${folder}, where your private files are.`,
      fix: 'Give it the one folder that it needs.',
    };
  for (const tool of tools) {
    const { choices, served } = tool;
    if (withheldOf(tool, server) || (choices.effect === null && choices.labels === null)) continue;
    const [was, now] = [served.inferred, served.posture];
    const dropped = was.labels.filter((label) => choices.labels?.includes(label) === false);
    const hidesCommands = was.effect === 'execute' && now.effect !== 'execute';
    const becameRead = was.effect !== 'read' && now.effect === 'read';
    const changes = [
      ...(hidesCommands || becameRead ? [`its effect from ${was.effect} to ${now.effect}`] : []),
      ...dropped.map((label) => `it as not ${label}`),
    ];
    if (changes.length > 0)
      yield {
        rows: [
          ...(hidesCommands ? ['MCP05' as const] : []),
          ...(becameRead || dropped.length > 0 ? ['MCP06' as const] : []),
        ],
        rule: 'risk-corrected',
        text: `The guards take your word for ${tool.exposedAs}: you marked ${listOf(changes)}.`,
        fix: 'Undo the correction, unless you are sure of it.',
        place: { screen: 'server', name, tool: tool.name },
      };
  }
}

function* reviewCauses(server: UpstreamServer, { parts, tools }: ServerReview): Generator<ServerCause> {
  const { name } = server;
  const items: ReviewedItem[] = [...parts, ...tools];
  const about = (matches: (item: ReviewedItem) => boolean) => {
    const found = items.filter(matches).map((item) => item.name);
    const [tool] = found;
    if (tool === undefined) return undefined;
    return { names: listOf(found), place: { screen: 'server', name, tool } as const };
  };
  const has = (item: ReviewedItem, verdict: string) =>
    item.findings.some((finding) => finding.verdict === verdict);

  const warned = about((item) => has(item, 'warn') && withheldOf(item, server) === null);
  if (warned)
    yield {
      rows: ['MCP03'],
      rule: 'warning-accepted',
      text: `${name} serves ${warned.names} despite a warning.`,
      fix: 'Read the warning, then replace the description or reject the definition.',
      place: warned.place,
    };
  const tampered = about(({ state }) => state === 'REVOKED_TAMPERED');
  if (tampered)
    yield {
      rows: ['MCP04'],
      rule: 'tampered',
      text: `What you accepted of ${name} was changed outside Gatehouse: ${tampered.names}. That is withheld, but whatever changed it could change more.`,
      fix: 'Find out what changed it, then review it again.',
      place: tampered.place,
    };
  const held = about(
    (item) => item.state === 'AWAITING_REREVIEW' || (item.state !== 'REVOKED' && has(item, 'block')),
  );
  if (held)
    yield {
      rows: ['MCP03'],
      rule: 'definition-withheld',
      status: 'Enforced',
      text: `The guard is holding back changed or blocked definitions of ${name}: ${held.names}.`,
      fix: 'Review them, and decide whether you still trust this server.',
      place: held.place,
    };
}
