import { setTimeout } from 'node:timers/promises';
import { TOPICS, type Topic } from '#shared/live-topics.ts';
import type { Changes } from '../../../base/changes.ts';
import { windowOnly } from './trpc.ts';

/** However many calls there are, the window hears of them a few times a second. */
const QUIET_MS = 200;

export function eventsProcedure(changes: Changes) {
  return windowOnly.subscription(async function* ({ ctx }): AsyncGenerator<Topic[]> {
    // All topics at first, for whatever happened while the window was not listening.
    const changed = new Set<Topic>(TOPICS);
    let news = Promise.withResolvers<void>();
    const stopListening = changes.listen(TOPICS, (topic) => {
      changed.add(topic);
      news.resolve();
    });
    ctx.ended.addEventListener('abort', () => news.resolve());
    try {
      while (!ctx.ended.aborted) {
        const topics = [...changed];
        changed.clear();
        news = Promise.withResolvers();
        yield topics;
        await Promise.all([news.promise, setTimeout(QUIET_MS)]);
      }
    } finally {
      stopListening();
    }
  });
}
