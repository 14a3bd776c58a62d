#!/usr/bin/env node
import { provideBubblewrap } from '../scripts/launcher/bubblewrap.js';
import { launch } from '../scripts/launcher/launch.js';
import { runGatehouse } from '../scripts/launcher/run-gatehouse.js';

await launch(async () => {
  await provideBubblewrap();
  await runGatehouse(process.argv.slice(2));
});
