import type { Decider } from '#shared/approval-views.ts';
import { secretNamesOf } from '#shared/secret-names.ts';
import type { Arguments, ToolDefinition } from '#shared/tool-definition.ts';
import { describeProblems, findProblems } from '#shared/tool-problems.ts';
import type { LocalPass, TestRun } from '#shared/tool-views.ts';
import { UserError } from '../base/user-error.ts';
import type { Catalog } from '../tools/local/catalog.ts';
import { runLocalPass } from '../tools/local/local-pass.ts';
import {
  localFingerprint,
  missingSecretsOf,
  offerLocalTool,
  type Runtime,
  type TestSetting,
} from '../tools/local/local-tool.ts';
import { readModule } from '../tools/local/read-module.ts';
import { textOf } from './call-record.ts';
import type { Gate } from './gate.ts';

/** A draft to run, and the secret names that a person has allowed it. */
export interface Trial {
  definition: ToolDefinition;
  allowedSecrets: string[];
  cancelled: AbortSignal;
}

/** An author's test runs, which take the same gate as an agent's calls, and publishing, which rests on them. */
export class Studio {
  readonly #gate: Gate;
  readonly #catalog: Catalog;
  readonly #runtime: Runtime;

  constructor(gate: Gate, catalog: Catalog, runtime: Runtime) {
    this.#gate = gate;
    this.#catalog = catalog;
    this.#runtime = runtime;
  }

  async run(
    { definition, allowedSecrets, cancelled }: Trial,
    args: Arguments,
    setting: TestSetting = {},
  ): Promise<TestRun> {
    const problems = findProblems(definition);
    if (problems.length > 0) throw new UserError(describeProblems(problems));
    if (!setting.fixtures) requireAllowedSecrets(definition, allowedSecrets);
    const missing = setting.fixtures ? undefined : missingSecretsOf(definition, this.#runtime.vault);
    if (missing !== undefined) throw new UserError(missing);

    const draft = offerLocalTool(
      definition,
      { fingerprint: localFingerprint(definition), withheld: null, scratch: true, ...setting },
      this.#runtime,
    );
    const { callId, outcome, result, report, durationMs } = await this.#gate.call({
      credential: { draft },
      name: definition.name,
      args,
      cancelled,
    });
    return { callId, outcome, text: textOf(result), durationMs, report: report ?? null };
  }

  /** The definition that a module's code gives. */
  read(source: Parameters<typeof readModule>[1], cancelled: AbortSignal): Promise<ToolDefinition> {
    return readModule(this.#runtime.sandbox, source, cancelled);
  }

  test(trial: Trial): Promise<LocalPass> {
    return runLocalPass(trial.definition, (args, fixtures) => this.run(trial, args, { fixtures }));
  }

  /** Publishes exactly the definition that passed, whatever has happened to the draft meanwhile. */
  async publish(key: string, trial: Trial, by: Decider): Promise<LocalPass> {
    const conflict = this.#catalog.nameConflict(trial.definition.name, key);
    if (conflict !== undefined) throw new UserError(`name: ${conflict}`);
    requireAllowedSecrets(trial.definition, trial.allowedSecrets);
    const pass = await this.test(trial);
    if (pass.passed) this.#catalog.publish(key, trial.definition, by);
    return pass;
  }
}

function requireAllowedSecrets(definition: ToolDefinition, allowedSecrets: string[]): void {
  const unallowed = secretNamesOf(definition).filter((name) => !allowedSecrets.includes(name));
  if (unallowed.length > 0)
    throw new UserError(`Allow this tool to read ${unallowed.join(', ')} before it runs.`);
}
