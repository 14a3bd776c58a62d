import type { Topic } from '#shared/live-topics.ts';

/** How the parts of the host tell each other, and the window, that something changed. */
export class Changes {
  readonly #listeners = new Set<(topic: Topic) => void>();

  announce(topic: Topic): void {
    for (const listener of this.#listeners) listener(topic);
  }

  /** Returns the function that stops listening. */
  listen(topics: readonly Topic[], listener: (topic: Topic) => void): () => void {
    const filtered = (topic: Topic) => {
      if (topics.includes(topic)) listener(topic);
    };
    this.#listeners.add(filtered);
    return () => this.#listeners.delete(filtered);
  }
}
