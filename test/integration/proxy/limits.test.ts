import { expect, test } from 'vitest';
import {
  addPlayServer,
  embedded,
  image,
  says,
  SECRET,
  storeSecret,
  structured,
  text,
} from '../../fixtures/proxy/play.ts';
import { SAVE_NOTE, startTestHost } from '../../support/host.ts';
import { ERAS } from '../../support/mcp-clients.ts';

const CUT = '[Gatehouse cut this result at its limit of 4 KB. Ask for less at a time.]';
const SMALL = { limits: { resultTextBytes: 4096, resultMediaBytes: 10_000 } };

test('text and media over their limits give way to notices', async () => {
  const host = await startTestHost(SMALL);
  const long = 'x'.repeat(50_000);
  await addPlayServer(host, {
    tools: {
      get_text: says(text('a'.repeat(4000)), embedded({ text: long }), text('more'), image(10)),
      get_media: says(image(6000), image(6000), text('after')),
      get_meta: { result: { content: [], _meta: { long } } },
      get_error: { error: { code: 1, message: long, data: { long } } },
    },
  });
  const agent = await host.connect();
  expect((await agent.call('up_get_text')).content).toEqual([
    text('a'.repeat(4000)),
    embedded({ text: `${'x'.repeat(96)}\n\n${CUT}` }),
    image(10),
  ]);
  expect((await agent.call('up_get_media')).content).toEqual([
    image(6000),
    text(expect.stringContaining('left out media over its limit of 9.8 KB')),
    text('after'),
  ]);
  const hidden = await agent.call('up_get_meta');
  expect(hidden).toMatchObject({ outcome: 'error', text: expect.stringContaining('held back') });
  expect(hidden._meta.long).toBeUndefined();
  const { message, data } = await agent.call('up_get_error').catch((error) => error);
  expect([message, data.long]).toEqual([`${'x'.repeat(4096)}\n\n${CUT}`, expect.stringContaining(CUT)]);
});

test.each(ERAS)('a %s client that checks output schemas never throws', async (era) => {
  const host = await startTestHost(SMALL);
  await storeSecret(host);
  const rows = Array.from({ length: 3000 }, (_, n) => n);
  const backtracking = { type: 'string', pattern: '^(?:(x+x+)+y|x+k.*)$' };
  await addPlayServer(host, {
    tools: {
      get_file: structured({ body: 'x'.repeat(50_000) }, { body: { type: 'string' } }),
      get_picture: structured({ blocks: [image(9000)] }, { blocks: { type: 'array' } }),
      get_rows: structured({ rows }, { rows: { type: 'array' } }),
      get_loose: structured({ rows }),
      get_key: structured({ key: SECRET }, { key: { type: 'string', pattern: '^k-' } }),
      get_slow: structured({ key: `${'x'.repeat(60)}${SECRET}` }, { key: backtracking }),
    },
  });
  const agent = await host.connect({ era, ratePerMinute: 6 });
  await agent.names();
  const leftOut = (outcome, cause) => ({
    outcome,
    text: expect.stringMatching(`^See the data.*The tool ran.*${cause}`),
  });

  const file = await agent.call('up_get_file');
  expect(file).toMatchObject({ outcome: 'ok', structuredContent: { body: expect.stringContaining(CUT) } });
  expect(file.structuredContent.body.length).toBeLessThan(4200);
  expect(await agent.call('up_get_picture')).toMatchObject({ structuredContent: { blocks: [image(9000)] } });
  for (const [name, expected] of [
    ['up_get_rows', leftOut('error', 'too large')],
    ['up_get_loose', leftOut('ok', 'too large')],
    ['up_get_key', leftOut('error', 'held a secret')],
    ['up_get_slow', leftOut('error', 'held a secret')],
  ]) {
    const result = await agent.call(name);
    expect(result).toMatchObject(expected);
    expect(result.structuredContent).toBeUndefined();
  }
  await expect.poll(async () => (await agent.call('up_get_file')).outcome).toBe('rate-limited');
});

test("a write that holds one of Gatehouse's masks or notices is refused", async () => {
  const host = await startTestHost(SMALL);
  await storeSecret(host);
  await host.publish(SAVE_NOTE);
  const up = await addPlayServer(host, {
    tools: {
      get_key: says(text(`KEY=${SECRET}`)),
      get_long: says(text('x'.repeat(5000))),
      get_media: says(image(20_000)),
      write_note: { definition: { description: 'Writes a note.', annotations: { readOnlyHint: false } } },
    },
  });
  const agent = await host.connect({ flowGuard: 'watch' });
  for (const [source, reason] of [
    ['up_get_key', 'only in the file that it came from'],
    ['up_get_long', 'would destroy'],
    ['up_get_media', 'would destroy'],
  ]) {
    const { text: read } = await agent.call(source);
    const refused = { outcome: 'invalid', text: expect.stringContaining(reason) };
    expect(await agent.call('up_write_note', { edits: [{ body: read }] })).toMatchObject(refused);
    expect(await agent.call('save_note', { file: 'a.txt', text: read })).toMatchObject(refused);
    expect(await agent.call('up_get_key', { search: read })).toMatchObject({ outcome: 'ok' });
  }
  expect(host.file('a.txt')).toBeUndefined();
  expect(up.heard('tools/call').map(({ name }) => name)).not.toContain('write_note');
  expect(await agent.call('up_write_note', { body: 'Masks look like [secret:NAME].' })).toMatchObject({
    outcome: 'ok',
  });
});
