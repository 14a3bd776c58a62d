// Rewrites integrity/ from tools/. A folder given as the argument stands in for the checkout.
import { existsSync, mkdirSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { agentProfileSchema } from '#shared/agent-profile.ts';
import { openHome } from '../electron/app/open-home.ts';
import { INSTALLATION } from '../electron/base/installation.ts';
import { listTools } from '../electron/gate/tool-list.ts';
import { FINGERPRINT_SCHEME } from '../electron/tools/ledger/fingerprint.ts';
import { loadBuiltIns, PINS_FILE } from '../electron/tools/local/built-ins.ts';

const root = process.argv[2] ?? INSTALLATION.root;
const installation = {
  ...INSTALLATION,
  toolsDir: join(root, 'tools'),
  integrityDir: join(root, 'integrity'),
};

function save(name: string, content: unknown): void {
  mkdirSync(installation.integrityDir, { recursive: true });
  writeFileSync(join(installation.integrityDir, name), `${JSON.stringify(content, null, 2)}\n`);
}

/** What an agent capped at L5 is shown in a new home with every built-in on. */
async function fullContract() {
  // The home is thrown away, so its key must not stay in the system's key store.
  process.env.GATEHOUSE_KEY_STORE = 'file';
  using home = mkdtempDisposableSync(join(tmpdir(), 'gatehouse-pin-'));
  await using opened = await openHome(
    { home: home.path, nodePath: process.execPath, installation },
    () => null,
  );
  const { catalog } = opened;
  for (const { key } of catalog.all()) catalog.setEnabled(key, true, 'terminal');
  return {
    tools: listTools(catalog.offer(), agentProfileSchema.parse({ tools: ['*'], maxRisk: 'L5' }), {
      rules: [],
    }),
  };
}

const builtIns = loadBuiltIns(installation).filter(({ definition }) =>
  existsSync(join(installation.toolsDir, definition.name)),
);
const unreadable = builtIns.filter(({ fingerprint }) => fingerprint === '');
if (unreadable.length > 0) {
  for (const { definition, tampering } of unreadable)
    process.stderr.write(`tools/${definition.name}: ${tampering}\n`);
  process.stderr.write('Nothing was pinned.\n');
  process.exitCode = 1;
} else {
  const fingerprints = Object.fromEntries(
    builtIns.map(({ definition, fingerprint }) => [definition.name, fingerprint]),
  );
  save(PINS_FILE, { scheme: FINGERPRINT_SCHEME, fingerprints });
  save('tools-list.json', await fullContract());
  const changed = builtIns
    .filter(({ tampering }) => tampering !== null)
    .map(({ definition }) => definition.name);
  process.stdout.write(
    `Pinned ${builtIns.length} built-in tools. New or changed: ${changed.join(', ') || 'none'}.\n`,
  );
}
