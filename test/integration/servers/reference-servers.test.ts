import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, startTestHost } from '../../support/host.ts';
import { ERAS } from '../../support/mcp-clients.ts';
import { addAcceptedServer, referenceLaunch } from '../../support/servers.ts';

test('side by side and under the defaults, reading, editing and remembering all work', async () => {
  const host = await startTestHost();
  const folder = scratchFolder();
  const [path, memoryFile] = [join(folder, 'plan.txt'), join(scratchFolder(), 'memory.jsonl')];
  writeFileSync(path, 'ship on Monday');
  const env = [{ name: 'MEMORY_FILE_PATH', value: memoryFile, secret: false }];
  await addAcceptedServer(host, { name: 'files', launch: referenceLaunch('filesystem', folder) });
  await addAcceptedServer(host, { name: 'memory', launch: { ...referenceLaunch('memory'), env } });
  await addAcceptedServer(host, { name: 'everything', launch: referenceLaunch('everything') });
  for (const { counts } of await host.control.servers.list.query())
    expect(counts).toMatchObject({ active: counts.tools, awaitingReview: 0 });
  const agent = await host.connect();

  expect(await agent.call('files_read_text_file', { path })).toMatchObject({
    outcome: 'ok',
    text: 'ship on Monday',
  });
  await agent.call('files_edit_file', { path, edits: [{ oldText: 'Monday', newText: 'Friday' }] });
  expect(readFileSync(path, 'utf8')).toBe('ship on Friday');

  const entities = [{ name: 'Launch', entityType: 'event', observations: ['is on Friday'] }];
  await agent.call('memory_create_entities', { entities });
  expect(readFileSync(memoryFile, 'utf8')).toContain('is on Friday');
  expect(await agent.call('memory_search_nodes', { query: 'Launch' })).toMatchObject({
    structuredContent: { entities },
  });
  await agent.call('memory_delete_entities', { entityNames: ['Launch'] });
  const [deletion] = await host.control.changes.list.query();
  await host.control.changes.undo.mutate({ id: deletion.id });
  expect([deletion.tool, readFileSync(memoryFile, 'utf8')]).toEqual([
    'memory_delete_entities',
    expect.stringContaining('is on Friday'),
  ]);
});

test.each(ERAS)(
  'a %s client gets text, images and structured content from server-everything',
  async (era) => {
    const host = await startTestHost();
    await addAcceptedServer(host, { name: 'all', launch: referenceLaunch('everything') });
    const agent = await host.connect({ era });
    await agent.names();
    expect(await agent.call('all_echo', { message: 'hi' })).toMatchObject({ text: 'Echo: hi' });
    expect((await agent.call('all_get-tiny-image')).content).toContainEqual(
      expect.objectContaining({ type: 'image', mimeType: 'image/png' }),
    );
    expect(await agent.call('all_get-structured-content', { location: 'Chicago' })).toMatchObject({
      structuredContent: { temperature: expect.any(Number) },
    });
    expect((await agent.call('all_get-env')).text).not.toContain('GATEHOUSE');
  },
);
