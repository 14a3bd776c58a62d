import { useMutation } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import { scanLocalTool } from '#shared/scan/definitions/scan-local-tool.ts';
import { secretNamesOf } from '#shared/secret-names.ts';
import type { Arguments, ToolDefinition } from '#shared/tool-definition.ts';
import type { LocalPass, TestRun } from '#shared/tool-views.ts';
import { api } from '../../../api/client.ts';
import { runnable } from '../forms/shown-problems.ts';
import { readFromCode } from '../module/use-reading.ts';
import { hasUntoldEffects } from './told-effects.ts';

/** One run, the Local Pass, or the Local Pass and then publishing. */
export type Trial = {
  tool: ToolDefinition;
  /** A module's fields have been read from its code, and the person is being asked about those very fields. */
  isRead?: boolean;
  /** The person has reviewed this draft of an agent. */
  isReviewed?: boolean;
} & ({ kind: 'run'; args: Arguments } | { kind: 'test' | 'publish'; warningsRead?: boolean });

export interface RunOutcome {
  tool: ToolDefinition;
  args: Arguments;
  run: TestRun;
}

export interface PassOutcome extends LocalPass {
  tool: ToolDefinition;
  publishing: boolean;
}

/** A module's tests reach only their fixtures. */
export function isOffline({ kind, tool }: Trial): boolean {
  return kind !== 'run' && tool.module !== undefined;
}

/** Runs a tool for its author. A trial that needs their word first is `held` until they give it. */
export function useTrials(stored: () => Promise<string>, isByAgent: boolean) {
  const [lastRun, setLastRun] = useState<RunOutcome>();
  const [lastPass, setLastPass] = useState<PassOutcome>();
  const [held, setHeld] = useState<{ key: string; trial: Trial; over: 'review' | 'warnings' | 'effects' }>();
  const stopper = useRef<AbortController>(null);

  async function perform(asked: Trial, signal: AbortSignal): Promise<void> {
    const key = await stored();
    const trial = asked.isRead === true ? asked : await withFieldsRead(asked, signal);
    const { tool } = trial;
    if (isByAgent && trial.kind !== 'test' && trial.isReviewed !== true) {
      setHeld({ key, trial, over: 'review' });
      return;
    }
    // A review shows the warnings too.
    if (
      trial.kind === 'publish' &&
      trial.warningsRead !== true &&
      trial.isReviewed !== true &&
      hasOnlyWarnings(tool)
    ) {
      setHeld({ key, trial, over: 'warnings' });
      return;
    }
    if (await needsConsent(key, trial)) {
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

  function start(trial: Trial): void {
    setHeld(undefined);
    if (!mutation.isPending) mutation.mutate(trial);
  }

  return {
    lastRun,
    lastPass,
    held,
    running: mutation.isPending ? mutation.variables.kind : null,
    failure: mutation.isError ? { kind: mutation.variables.kind, message: mutation.error.message } : null,
    start,
    /** Goes on with a held trial. */
    resume: (trial: Trial) => start({ ...trial, isRead: true }),
    drop: () => setHeld(undefined),
    stop: () => stopper.current?.abort(),
  };
}

async function withFieldsRead(trial: Trial, signal: AbortSignal): Promise<Trial> {
  const { tool, mistake } = await readFromCode(trial.tool, signal);
  if (tool) return { ...trial, tool };
  throw new Error(
    mistake.line === undefined ? mistake.message : `${mistake.message} (${mistake.file}:${mistake.line})`,
  );
}

async function needsConsent(key: string, trial: Trial): Promise<boolean> {
  if (!isOffline(trial))
    return hasUntoldEffects(key, trial.tool) || !(await secretsAreReady(key, trial.tool));
  return trial.kind === 'publish' && trial.isReviewed !== true && !(await secretsAreReady(key, trial.tool));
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
