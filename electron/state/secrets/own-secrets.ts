import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { OWN_TOKEN_NAME, type Mask } from '../../scanning/masking/mask.ts';
import { homePaths } from '../../storage/home.ts';

/** The secrets that lie in the home, which a server could find with a search and return in any encoding. */
export function learnOwnSecrets(mask: Mask, home: string, rootKey: string): void {
  mask.learn('gatehouse key', rootKey);
  const { stdio } = homePaths(home);
  for (const name of globSync('*.token', { cwd: stdio })) {
    try {
      mask.learn(OWN_TOKEN_NAME, readFileSync(join(stdio, name), 'utf8'));
    } catch {
      // What Gatehouse cannot read, neither can a server that it starts.
    }
  }
}
