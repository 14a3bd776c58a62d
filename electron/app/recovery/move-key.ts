import { moveKeyToStore } from '../../storage/home-keys.ts';
import { homePaths } from '../../storage/home.ts';
import { OS_KEY_STORE } from '../../storage/os-key-store.ts';
import { holdStoppedHome, withLog } from './stopped-home.ts';

/** For a home that was made while the system's key store was locked or missing. */
export async function moveKey(home: string): Promise<{ moved: boolean }> {
  using _held = holdStoppedHome(home);
  return await withLog(home, async (audit) => {
    const moved = await moveKeyToStore(homePaths(home).key, OS_KEY_STORE);
    if (moved)
      audit.append({
        type: 'policy',
        action: 'home.move-key',
        summary: "Moved the encryption key to the system's key store",
        by: 'terminal',
        before: { keptIn: 'file' },
        after: { keptIn: 'os' },
      });
    return { moved };
  });
}
