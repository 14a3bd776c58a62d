import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { BLANK_TOOL } from '#shared/tool-definition.ts';
import { createAutosave } from '../../../renderer/features/tools/draft/autosave.ts';

const named = (name) => ({ ...BLANK_TOOL, name });

function start(key) {
  const saves = [];
  const autosave = createAutosave(key, (sentKey, { name }) => {
    const save = { key: sentKey, name, ...Promise.withResolvers() };
    saves.push(save);
    return save.promise;
  });
  return { autosave, saves };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

it('saves a burst of typing once', async () => {
  const { autosave, saves } = start('k');
  for (const name of ['a', 'ab', 'abc']) {
    autosave.edit(named(name));
    await vi.advanceTimersByTimeAsync(100);
  }
  await vi.advanceTimersByTimeAsync(1000);
  expect(saves).toMatchObject([{ key: 'k', name: 'abc' }]);
});

it('creates a tool once, and sends what was typed meanwhile after it', async () => {
  const { autosave, saves } = start(null);
  autosave.edit(named('a'));
  await vi.advanceTimersByTimeAsync(0);
  autosave.edit(named('ab'));
  await vi.advanceTimersByTimeAsync(5000);
  expect(saves).toMatchObject([{ key: null, name: 'a' }]);

  saves[0].resolve('k');
  await vi.advanceTimersByTimeAsync(0);
  expect(autosave.state.getState().unsaved.name).toBe('ab');
  expect(saves[1]).toMatchObject({ key: 'k', name: 'ab' });
  saves[1].resolve('k');
  await autosave.flush();
  expect(autosave.state.getState()).toEqual({ key: 'k', unsaved: null, failure: null });
});

it('says that a save failed, and tries again', async () => {
  const { autosave, saves } = start('k');
  autosave.edit(named('a'));
  const flushed = autosave.flush();
  await vi.advanceTimersByTimeAsync(0);
  saves[0].reject(new Error('away'));
  await expect(flushed).rejects.toThrow('away');
  expect(autosave.state.getState()).toMatchObject({ failure: 'away', unsaved: { name: 'a' } });
  await vi.advanceTimersByTimeAsync(2000);
  expect(saves[1]).toMatchObject({ key: 'k', name: 'a' });
});
