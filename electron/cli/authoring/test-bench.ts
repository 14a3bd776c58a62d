import { DEFAULT_LIMITS } from '#shared/limits.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { INSTALLATION } from '../../base/installation.ts';
import { createSandbox } from '../../runtime/isolates/sandbox.ts';
import { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import { homePaths, resolveHome } from '../../storage/home.ts';
import { runLocalPass } from '../../tools/local/local-pass.ts';
import { readModule } from '../../tools/local/read-module.ts';
import { runOffline } from '../../tools/local/run-offline.ts';

export type TestBench = ReturnType<typeof openTestBench>;

/** Reads and tests tools in a sandbox of its own, with no host and without opening the data folder. */
export function openTestBench() {
  const home = resolveHome();
  const place = { home, nodePath: process.execPath, workerDir: INSTALLATION.workerDir, ownPort: () => null };
  const sandbox = createSandbox({
    ...place,
    workspace: homePaths(home).workspace,
    osSandbox: new OsSandbox(place),
    limits: DEFAULT_LIMITS,
  });
  const { signal } = new AbortController();
  return {
    read: (source: Parameters<typeof readModule>[1]) => readModule(sandbox, source, signal),
    test: (tool: ToolDefinition) =>
      runLocalPass(tool, (args, fixtures = {}) => runOffline(tool, args, fixtures, sandbox, signal), true),
    [Symbol.asyncDispose]: () => sandbox.close(),
  };
}
