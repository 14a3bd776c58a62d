import { parseExact } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';
import type { Arguments, ToolDefinition } from '#shared/tool-definition.ts';
import { roundingProblem } from '#shared/tool-params.ts';
import { compileSchema } from '../../base/schema-check.ts';
import type { ToolRun } from '../../runtime/runnable-tool.ts';

const LONGEST_PROBLEM = 2000;
type Check = ReturnType<typeof compileSchema>;

/** Holds a module's arguments and results to the schemas that agents are shown. */
export class ModuleSchemas {
  readonly #input: Record<string, unknown>;
  readonly #output: object | undefined;
  #checkInput: Check | undefined;
  #checkOutput: Check | undefined;

  constructor({ inputSchema = {}, outputSchema }: ToolDefinition) {
    this.#input = inputSchema;
    this.#output = outputSchema;
  }

  argumentProblems(args: Arguments): string[] {
    const problem = roundingProblem(args) ?? this.#problemWith(this.#withoutStrayNulls(args));
    return problem === undefined ? [] : [problem];
  }

  /** What the code gets. */
  argumentsFor(args: Arguments): Arguments {
    const defaults = Object.entries(isRecord(this.#input.properties) ? this.#input.properties : {}).flatMap(
      ([name, schema]): [string, unknown][] =>
        isRecord(schema) && schema.default !== undefined ? [[name, schema.default]] : [],
    );
    return { ...Object.fromEntries(defaults), ...this.#withoutStrayNulls(args) };
  }

  /** Adds the structured content, or makes the run an error if its result does not fit. */
  structured(run: ToolRun): ToolRun {
    const { report } = run;
    if (!this.#output || report?.ok !== true) return run;
    const value = report.isJson ? parseExact(report.text) : report.text;
    const problem = (this.#checkOutput ??= compileSchema(this.#output))(value);
    if (problem === undefined) return { ...run, result: { ...run.result, structuredContent: value } };
    const text = `The result does not fit the output: ${plain(problem)}`;
    return { outcome: 'error', result: { content: [{ type: 'text', text }] }, report };
  }

  /** Models often send null for what they leave out. */
  #withoutStrayNulls(args: Arguments): Arguments {
    if (!Object.values(args).includes(null)) return args;
    const problem = this.#problemWith(args, Infinity) ?? '';
    return Object.fromEntries(
      Object.entries(args).filter(([name, value]) => value !== null || !problem.includes(`"${name}" `)),
    );
  }

  #problemWith(args: Arguments, longest = LONGEST_PROBLEM): string | undefined {
    const problem = (this.#checkInput ??= compileSchema(this.#input))(args);
    return problem && plain(problem).slice(0, longest);
  }
}

/** The validator writes `data/a/0 must be string`. */
function plain(problem: string): string {
  return problem.replaceAll(/(?<=^|, )data(?:\/(\S+))? /g, (_, path?: string) =>
    path ? `"${path.replaceAll('/', '.')}" ` : 'it ',
  );
}
