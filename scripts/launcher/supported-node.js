import { CondaPackage, findMicromamba } from './conda.js';
import { SetupError } from './messages.js';

const HOW_TO_INSTALL = 'Install Node 26 from https://nodejs.org, then run this again.';

/**
 * isolated-vm ships builds for these versions only.
 * @param {string} version
 */
export function isSupportedNode(version) {
  return /^v(24|26)\./.test(version);
}

/** Returns the path of Gatehouse's own copy of Node, which is fetched on first use. */
export async function provideNode() {
  const node = new CondaPackage(
    'node-26',
    'nodejs=26',
    process.platform === 'win32' ? 'node.exe' : 'bin/node',
  );
  if (node.isComplete()) return node.program;

  const need = `Gatehouse needs Node 24 or 26, and this is Node ${process.version.slice(1)}.`;
  const micromamba = findMicromamba();
  if (!micromamba) throw new SetupError(`${need} ${HOW_TO_INSTALL}`);
  if (!(await node.fetch(micromamba, `${need} Getting Node 26`)))
    throw new SetupError(`micromamba could not get Node 26. ${HOW_TO_INSTALL}`);
  return node.program;
}
