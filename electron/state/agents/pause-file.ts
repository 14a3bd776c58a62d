import { existsSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Holds a pause that the database cannot take. It renames a file made earlier, which needs no free space. */
export class PauseFile {
  readonly #path: string;
  readonly #spare: string;

  constructor(home: string) {
    this.#path = join(home, 'paused');
    this.#spare = join(home, 'paused.spare');
  }

  /** Undefined if it holds no pause. */
  get setAt(): Date | undefined {
    return statSync(this.#path, { throwIfNoEntry: false })?.ctime;
  }

  reserve(): void {
    if (!existsSync(this.#spare)) writeFileSync(this.#spare, '', { mode: 0o600 });
  }

  set(): void {
    if (this.setAt) return;
    this.reserve();
    renameSync(this.#spare, this.#path);
  }

  clear(): void {
    if (this.setAt) renameSync(this.#path, this.#spare);
  }
}
