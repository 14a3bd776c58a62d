import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { isRecord } from '#shared/is-record.ts';
import { readJsonc } from '#shared/jsonc.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { sampleArgumentsOf, testArgumentsOf } from '#shared/tool-params.ts';
import { trpc } from '../../../api/client.ts';
import { useTyped } from '../../../api/unsaved.ts';
import type { Draft } from '../draft/use-draft.ts';
import { readArguments, type ArgumentTexts } from '../forms/argument-texts.ts';
import {
  nameConflicts,
  placeOf,
  problemAt,
  shownProblems,
  tabOf,
  type Attempt,
} from '../forms/shown-problems.ts';
import { useTrials, type Trial } from './use-trials.ts';

type Panel = 'result' | 'arguments' | 'pass';

export type Bench = ReturnType<typeof useBench>;

/** Starts runs, tests and publishing from what is on screen, or points at what keeps them from starting. */
export function useBench({ tool, detail, stored }: Draft, showForm: (tab: 'definition' | 'access') => void) {
  const { data: tools = [] } = useQuery(trpc.tools.list.queryOptions());
  const trials = useTrials(stored, detail?.draftedBy !== undefined);
  const [panel, showPanel] = useState<Panel>('result');
  /** The attempt that problems last stopped. */
  const [stopped, setStopped] = useState<Attempt>(null);
  /** Arguments typed over the test values. */
  const [typed, setTyped] = useTyped<ArgumentTexts>(`arguments of ${detail?.key}`, new Map());
  const texts = new Map(tool.params.map(({ name, testValue }) => [name, typed.get(name) ?? testValue ?? '']));
  /** A module's arguments, typed over those of its first test. */
  const [typedJson, setJson] = useTyped<string | undefined>(`JSON arguments of ${detail?.key}`, undefined);
  const json = typedJson ?? JSON.stringify(sampleArgumentsOf(tool), null, 2);
  const parsed = readJsonc(json);
  const jsonArgs = parsed.ok && isRecord(parsed.value) ? parsed.value : undefined;

  const conflictsOf = ({ name }: ToolDefinition) => nameConflicts(name, detail?.key, tools);
  const obstaclesTo = (attempt: Attempt, tried: ToolDefinition) => [
    ...shownProblems(tried, attempt),
    ...(attempt === 'publish' ? conflictsOf(tried) : []),
  ];

  function start(trial: Trial): void {
    const attempt = trial.kind === 'publish' ? 'publish' : 'run';
    // A module's fields may lag behind its code, which the trial reads first.
    const [obstacle] = trial.tool.module ? [] : obstaclesTo(attempt, trial.tool);
    showPanel(trial.kind === 'run' ? 'result' : 'pass');
    setStopped(obstacle ? attempt : null);
    if (obstacle) showForm(tabOf(obstacle.field));
    else trials.start(trial);
  }

  function run(tried: ToolDefinition): void {
    if (tried.module) {
      if (jsonArgs) start({ kind: 'run', tool: tried, args: jsonArgs });
      else showPanel('arguments');
      return;
    }
    const { args, problems } = readArguments(tried.params, texts);
    if (typed.size > 0 && problems.size > 0) showPanel('arguments');
    else start({ kind: 'run', tool: tried, args: typed.size > 0 ? args : testArgumentsOf(tried.params) });
  }

  const obstacles = stopped ? obstaclesTo(stopped, tool) : [];
  return {
    trials,
    panel,
    showPanel,
    typed,
    setTyped,
    texts,
    json,
    setJson,
    jsonProblem: parsed.ok ? !jsonArgs && 'Give a JSON object.' : parsed.problem,
    problems: [...shownProblems(tool, stopped), ...conflictsOf(tool)],
    stoppedBy: obstacles.map(({ field }) => `${placeOf(field)}: ${problemAt(obstacles, field)}`),
    run,
    test: (tried: ToolDefinition) => start({ kind: 'test', tool: tried }),
    publish: (tried: ToolDefinition) => start({ kind: 'publish', tool: tried }),
  };
}
