import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { startTestHost } from '../../support/host.ts';
import { jsonText, objectText } from '../../support/json-text.ts';
import {
  addVerbatimServer,
  answerWith,
  CLIENT_KINDS,
  SERVER_KINDS,
  toolsWith,
  verbatimClient,
} from '../../support/verbatim.ts';

test('any JSON passes unchanged both ways, between every kind of client and server', async () => {
  const host = await startTestHost();
  const token = await host.addAgent('tester', { maxRisk: 'L5' });
  const schema = '"properties":{"id":{"type":"integer","minimum":1.0,"maximum":9223372036854775807}}';
  const tools = toolsWith(`"inputSchema":{"type":"object",${schema}}`);
  const servers = [];
  for (const [index, kind] of SERVER_KINDS.entries())
    servers.push(await addVerbatimServer(host, { kind, name: `up${index}`, tools }));

  let seed = 0;
  for (const clientKind of CLIENT_KINDS) {
    const client = await verbatimClient(host, clientKind, token);
    expect((await client.request('tools/list')).split(schema)).toHaveLength(SERVER_KINDS.length + 1);
    for (const [index, server] of servers.entries()) {
      const passes = async (sent, data, extra, code) => {
        const block = `{"type":"text","text":"Done.","annotations":{"priority":1.0},"extra":${extra}}`;
        const parts = [`"content":[${block}]`, `"structuredContent":${data}`, `"a/b":${extra}`];
        const error = `{"code":-32050,"message":"No.","data":${data}}`;
        const say = code
          ? `{"jsonrpc":"2.0","id":$ID,"error":${error.replace('-32050', '-32050.0')}}`
          : answerWith(`{${parts[0]},${parts[1]},"_meta":{${parts[2]}}}`);
        const args = `{"say":${JSON.stringify(say)}${sent === '{}' ? '}' : `,${sent.slice(1)}`}`;
        const answer = await client.call(`up${index}_delete_row`, args);
        const route = `${clientKind} to ${SERVER_KINDS[index]}`;
        for (const part of code ? [error] : parts) expect(answer, route).toContain(part);
        expect(server.calls().at(-1), route).toContain(`"arguments":${args}`);
      };
      const hard = '{"__proto__":{"id":9007199254740993},"k":[1e400,-0,1.0,"€"]}';
      await fc.assert(fc.property(objectText, objectText, jsonText, fc.boolean(), passes), {
        seed: ++seed,
        numRuns: 10,
        endOnFailure: true,
        examples: [
          [hard, hard, hard, false],
          [hard, hard, hard, true],
        ],
      });
    }
  }
}, 90_000);

test.each([
  ['2025', (number) => `{"result":${number}}`],
  ['2026', (number) => number],
])('structured content that is one number reaches a %s client as written', async (kind, wrapped) => {
  const host = await startTestHost();
  await addVerbatimServer(host);
  const client = await verbatimClient(host, kind);
  for (const number of ['9007199254740993', '1e400', '1.0']) {
    const say = answerWith(`{"content":[],"structuredContent":${number}}`);
    const answer = await client.call('up_delete_row', JSON.stringify({ say }));
    expect(answer).toContain(`"structuredContent":${wrapped(number)}`);
    expect(answer).toContain(`"text":"${number}"`);
  }
});
