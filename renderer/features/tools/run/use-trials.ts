import { useMutation } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import { scanLocalTool } from '#shared/scan/definitions/scan-local-tool.ts';
import { secretNamesOf } from '#shared/secret-names.ts';
import type { Arguments, ToolDefinition } from '#shared/tool-definition.ts';
import type { LocalPass, TestRun } from '#shared/tool-views.ts';
import { api } from '../../../api/client.ts';
import { runnable } from '../forms/shown-problems.ts';
import { hasUntoldEffects } from './told-effects.ts';

/** One run, the Local Pass, or the Local Pass and then publishing. */
export type Trial = { tool: ToolDefinition } & (
  | { kind: 'run'; args: Arguments }
  | { kind: 'test' | 'publish'; warningsRead?: boolean }
);

export interface RunOutcome {
  tool: ToolDefinition;
  args: Arguments;
  run: TestRun;
}

export interface PassOutcome extends LocalPass {
  tool: ToolDefinition;
  publishing: boolean;
}

/** Runs a tool for its author. A trial that needs their word first is `held` until they give it. */
export function useTrials(stored: () => Promise<string>) {
  const [lastRun, setLastRun] = useState<RunOutcome>();
  const [lastPass, setLastPass] = useState<PassOutcome>();
  const [held, setHeld] = useState<{ key: string; trial: Trial; over: 'warnings' | 'effects' }>();
  const stopper = useRef<AbortController>(null);

  async function perform(trial: Trial, signal: AbortSignal): Promise<void> {
    const { tool } = trial;
    const key = await stored();
    if (trial.kind === 'publish' && trial.warningsRead !== true && hasOnlyWarnings(tool)) {
      setHeld({ key, trial, over: 'warnings' });
      return;
    }
    if (hasUntoldEffects(key, tool) || !(await secretsAreReady(key, tool))) {
      setHeld({ key, trial, over: 'effects' });
      return;
    }
    const input = { key, definition: runnable(tool) };
    if (trial.kind === 'run') {
      const run = await api.tools.run.mutate({ ...input, arguments: trial.args }, { signal });
      setLastRun({ tool, args: trial.args, run });
    } else {
      const pass = await api.tools[trial.kind].mutate(input, { signal });
      setLastPass({ ...pass, tool, publishing: trial.kind === 'publish' });
    }
  }

  const mutation = useMutation({
    meta: { showsOwnError: true },
    async mutationFn(trial: Trial) {
      const { signal } = (stopper.current = new AbortController());
      await perform(trial, signal).catch((error: unknown) => {
        throw signal.aborted ? new Error('You stopped it.') : error;
      });
    },
  });

  return {
    lastRun,
    lastPass,
    held,
    running: mutation.isPending ? mutation.variables.kind : null,
    failure: mutation.isError ? { kind: mutation.variables.kind, message: mutation.error.message } : null,
    start(trial: Trial) {
      setHeld(undefined);
      if (!mutation.isPending) mutation.mutate(trial);
    },
    drop: () => setHeld(undefined),
    stop: () => stopper.current?.abort(),
  };
}

/** No approval gets past a block, so none is asked for. */
function hasOnlyWarnings(tool: ToolDefinition): boolean {
  const findings = scanLocalTool(tool);
  return findings.length > 0 && findings.every(({ verdict }) => verdict === 'warn');
}

async function secretsAreReady(key: string, tool: ToolDefinition): Promise<boolean> {
  const names = secretNamesOf(tool);
  if (names.length === 0) return true;
  const [{ allowedSecrets }, secrets] = await Promise.all([
    api.tools.get.query({ key }),
    api.secrets.list.query(),
  ]);
  const set = secrets.filter(({ source }) => source !== null).map(({ name }) => name);
  return names.every((name) => allowedSecrets.includes(name) && set.includes(name));
}
