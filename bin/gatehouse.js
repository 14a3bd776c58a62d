#!/usr/bin/env node
const [, , first, ...rest] = process.argv;

if (first === 'hook' && !rest.some((word) => word === '--help' || word === '-h')) {
  // It runs for each tool call of a client, so it skips the launcher. Any status but 2 would let the call run.
  await import(new URL('../dist/worker/hook.cjs', import.meta.url).href).catch(() => {
    process.stderr.write(
      'Blocked by the Gatehouse hook, which is not built. Start Gatehouse with "gatehouse".\n',
    );
    process.exit(2);
  });
} else await import('../scripts/launcher/main.js');
