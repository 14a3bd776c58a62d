// Rewrites the generated parts of docs/reference/, and docs/schemas/, from the code.
import { writeFileSync } from 'node:fs';
import { referencePages } from './docs/reference.ts';
import { schemaFiles } from './docs/schemas.ts';

for (const { path, stored, current } of [...(await referencePages()), ...(await schemaFiles())]) {
  if (stored === current) continue;
  writeFileSync(path, current);
  process.stdout.write(`Updated ${path}\n`);
}
