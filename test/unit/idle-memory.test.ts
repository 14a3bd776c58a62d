import { expect, onTestFinished, test } from 'vitest';
import { freeMemoryWhenIdle } from '../../electron/app/idle-memory.ts';
import { Changes } from '../../electron/base/changes.ts';

test('garbage is given back after each busy spell', async () => {
  const changes = new Changes();
  onTestFinished(freeMemoryWhenIdle(changes, 20));
  for (const spell of ['first', 'second']) {
    // Too large for the young generation, so only a full collection takes it.
    const garbage = new WeakRef(Array.from({ length: 8_000_000 }, () => spell));
    changes.announce('audit');
    await new Promise((resolve) => setTimeout(resolve, 20));
    expect(garbage.deref(), spell).toBeUndefined();
  }
});
