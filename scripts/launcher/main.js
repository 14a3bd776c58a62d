import { provideBubblewrap } from './bubblewrap.js';
import { launch } from './launch.js';
import { runGatehouse } from './run-gatehouse.js';

await launch(async () => {
  await provideBubblewrap();
  await runGatehouse(process.argv.slice(2));
});
