// Rewrites the generated parts of docs/reference/ from the code.
import { writeFileSync } from 'node:fs';
import { referencePages } from './docs/reference.ts';

for (const { path, stored, current } of await referencePages()) {
  if (stored === current) continue;
  writeFileSync(path, current);
  process.stdout.write(`Updated ${path}\n`);
}
