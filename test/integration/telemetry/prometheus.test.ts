import { expect, test } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { post } from '../../support/agents.ts';
import { answerConsent, ECHO, inDatabase, startTestHost } from '../../support/host.ts';

const scrape = ({ origin }, token) =>
  fetch(`${origin}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
const makeToken = async (host) => (await host.control.telemetry.makeMetricsToken.mutate()).token;

test('/metrics is absent until set up, and then only its own latest token opens it', async () => {
  const host = await startTestHost();
  const agentToken = await host.addAgent();
  expect((await scrape(host, agentToken)).status).toBe(404);

  const [old, token] = [await makeToken(host), await makeToken(host)];
  for (const wrong of [undefined, agentToken, host.secret, old])
    expect((await scrape(host, wrong)).status).toBe(401);
  expect((await post(host.mcpUrl, token, { jsonrpc: '2.0', id: 1, method: 'ping' })).status).toBe(401);
  expect(inDatabase(host.home, (database) => database.serialize().includes(token))).toBe(false);
  expect(await host.rows({ types: ['policy'], text: 'metrics.token' })).toHaveLength(2);

  await host.close();
  const restarted = await startTestHost({ home: host.home });
  expect((await scrape(restarted, token)).status).toBe(200);
  await restarted.control.telemetry.removeMetricsToken.mutate();
  expect((await scrape(restarted, token)).status).toBe(404);
});

test('it counts the calls that were made, with one series for all made-up names', async () => {
  const host = await startTestHost();
  const token = await makeToken(host);
  await host.publish(ECHO);
  const agent = await host.connect();
  for (const said of ['a', 'b', 'c']) await agent.call('echo', { text: said });
  for (let index = 0; index < 5; index++) await agent.call(`made_up_${index}`).catch(() => {});

  const text = await (await scrape(host, token)).text();
  const samples = (name, label) =>
    Array.from(text.matchAll(new RegExp(`^${name}\\{.*${label}="(.*?)".*\\} (\\d+)$`, 'gm')), (hit) =>
      hit.slice(1),
    );
  expect(samples('mcp_server_operation_duration_count', 'gen_ai_tool_name')).toEqual([
    ['echo', '3'],
    ['_OTHER', '5'],
  ]);
  expect(samples('gatehouse_calls_total', 'gatehouse_outcome')).toEqual([
    ['ok', '3'],
    ['unreachable', '5'],
  ]);
  expect(text).not.toContain('made_up');
});

test('a terminal opens or closes it, or sets a collector, only after a yes', async () => {
  const host = await startTestHost();
  const { telemetry, settings } = await connectToHost(host.home);
  const denied = (request) => expect(answerConsent(host, request, false)).rejects.toThrow('denied');
  await denied(telemetry.makeMetricsToken.mutate());
  expect((await scrape(host)).status).toBe(404);

  const { token } = await answerConsent(host, telemetry.makeMetricsToken.mutate(), true);
  await denied(telemetry.removeMetricsToken.mutate());
  expect((await scrape(host, token)).status).toBe(200);

  await denied(settings.set.mutate({ section: 'telemetry', value: { otlpEndpoint: host.origin } }));
  expect((await telemetry.status.query()).deliveries).toEqual([]);
});
