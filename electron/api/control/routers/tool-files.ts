import { z } from 'zod';
import { postureOf, type Posture } from '#shared/posture.ts';
import { describePoisoning } from '#shared/scan/definitions/describe-findings.ts';
import { scanLocalTool } from '#shared/scan/definitions/scan-local-tool.ts';
import { secretNamesOf } from '#shared/secret-names.ts';
import {
  sentArgumentsSchema,
  toolDefinitionSchema,
  toolModuleSchema,
  type ToolDefinition,
} from '#shared/tool-definition.ts';
import { sampleArgumentsOf } from '#shared/tool-params.ts';
import { findProblems } from '#shared/tool-problems.ts';
import type { ToolState } from '#shared/tool-views.ts';
import type { AuditLog } from '../../../audit/audit-log.ts';
import { UserError } from '../../../base/user-error.ts';
import type { Studio } from '../../../gate/studio.ts';
import type { Sandbox } from '../../../runtime/isolates/contract.ts';
import { hasOsSandbox } from '../../../runtime/sandbox/availability.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { Agents } from '../../../state/agents/agents.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import type { Catalog } from '../../../tools/local/catalog.ts';
import { describeSandboxError, localFingerprint } from '../../../tools/local/local-tool.ts';
import { specOf } from '../../../tools/local/write-tool-file.ts';
import { agentsGetting, toolQuestion } from '../views/tool-questions.ts';
import { publishFromFile } from './publish-from-file.ts';
import { anyCaller, requireApproval, router } from './trpc.ts';

/** No file can lower its approval, whoever sends it. */
const fromFile = toolDefinitionSchema.transform((tool) => ({ ...tool, approvalWaivedAt: null }));

interface AddedTool extends Pick<Posture, 'inherent' | 'effective' | 'approval'> {
  key: string;
  name: string;
  /** Of the version that was added. An earlier one may go on serving. */
  state: ToolState;
  /** Those that get it now. */
  agents: string[];
  /** Why it is not published, or could not be. */
  error: string | null;
}

interface ToolFilesRouterInputs {
  catalog: Catalog;
  studio: Studio;
  sandbox: Sandbox;
  agents: Agents;
  audit: AuditLog;
  mask: Mask;
  consents: Consents;
}

/** Tools that come from files, or go to them. */
export function toolFilesRouter({
  catalog,
  studio,
  sandbox,
  agents,
  audit,
  mask,
  consents,
}: ToolFilesRouterInputs) {
  return router({
    /** Stores each as a draft, in place of the draft of the same name. Nothing runs unless `publish` is set. */
    add: anyCaller
      .input(z.object({ tools: z.array(fromFile), publish: z.boolean(), replace: z.boolean().default(true) }))
      .mutation(async ({ ctx, input }) => {
        const refused: string[] = [];
        const drafts = input.tools.flatMap((definition) => {
          const existing = catalog.find(definition.name);
          if (existing?.builtIn === true) {
            refused.push(`${definition.name}: name: ${catalog.nameConflict(definition.name, null)}`);
            return [];
          }
          if (existing && !input.replace) {
            refused.push(`You already have a tool named ${definition.name}. Rename or remove it first.`);
            return [];
          }
          const { key } = existing
            ? catalog.replaceDraft(existing.key, definition)
            : catalog.create(definition);
          const summary = describePoisoning(definition.name, scanLocalTool(definition));
          if (summary !== undefined)
            audit.append({ type: 'signal', signal: 'poisoning', tool: definition.name, summary });
          return [{ key, definition }];
        });
        if (input.publish && drafts.length > 0)
          await requireApproval(
            consents,
            ctx,
            toolQuestion(
              agents,
              mask,
              'publish',
              drafts.map(({ definition }) => definition),
              drafts.map(({ key }) => catalog.get(key).author?.name),
            ),
          );

        const added: AddedTool[] = [];
        for (const { key, definition } of drafts) {
          const error = input.publish
            ? await publishFromFile(
                { catalog, studio },
                { key, definition, by: ctx.caller, cancelled: ctx.ended },
              )
            : await syntaxErrorOf(sandbox, definition);
          const published = input.publish && error === null;
          const { inherent, effective, approval } = postureOf(definition, hasOsSandbox);
          const gettingIt = published && catalog.get(key).enabled ? agentsGetting(agents, definition) : [];
          added.push({
            key,
            name: definition.name,
            state: published ? 'ACTIVE' : 'DRAFT',
            inherent,
            effective,
            approval,
            agents: gettingIt,
            error,
          });
        }
        return { added, refused };
      }),

    /** The definition of a tool that is written with `defineTool`. */
    read: anyCaller
      .input(z.object({ code: z.string(), module: toolModuleSchema }))
      .mutation(({ ctx, input }) => studio.read(input, ctx.ended)),

    /** A test run of a tool that is not stored. */
    run: anyCaller
      .input(
        z.object({
          tool: fromFile,
          arguments: sentArgumentsSchema.optional(),
          records: z.boolean().optional(),
        }),
      )
      .mutation(async ({ ctx, input }) => {
        const allowedSecrets = secretNamesOf(input.tool);
        const { networkMode, commands, fsBasePath } = input.tool.grants;
        const leavesWorkspace = networkMode !== 'blocked' || commands.length > 0 || fsBasePath !== null;
        if (allowedSecrets.length > 0 || leavesWorkspace)
          await requireApproval(consents, ctx, toolQuestion(agents, mask, 'run', [input.tool]));
        return studio.run(
          { definition: input.tool, allowedSecrets, cancelled: ctx.ended },
          input.arguments ?? sampleArgumentsOf(input.tool),
          { records: input.records },
        );
      }),

    /** What an exported server runs: no test data, and no waiver of its approval. */
    forServer: anyCaller
      .input(z.object({ key: z.string(), draft: z.boolean() }))
      .query(async ({ ctx, input }) => {
        const { draft, published, tampering, author } = catalog.get(input.key);
        if (tampering !== null) throw new UserError(`${draft.name} cannot be exported. ${tampering}`);
        if (author)
          throw new UserError(
            `${draft.name} is an agent's draft. Review and publish it in the window first.`,
          );
        const chosen = input.draft ? draft : published?.definition;
        if (!chosen)
          throw new UserError(`${draft.name} is a draft. Publish it, or add --draft to export it untested.`);
        const [problem] = input.draft ? findProblems(chosen) : [];
        if (problem) throw new UserError(`${chosen.name} cannot run. ${problem.field}: ${problem.message}`);
        // The window saves code at once, and its grants only after it has read them.
        const { code, module } = chosen;
        const read = input.draft && module ? await studio.read({ code, module }, ctx.ended) : chosen;
        if (localFingerprint(read) !== localFingerprint(chosen))
          throw new UserError(
            `The code of ${chosen.name} no longer matches its stored fields. Open it in the Tools screen first.`,
          );
        const params = chosen.params.map((param) => ({ ...param, testValue: null }));
        const tool: ToolDefinition = { ...chosen, params, tests: [], extras: {}, approvalWaivedAt: null };
        const masked = JSON.stringify(mask.fields(tool));
        if (masked === JSON.stringify(tool)) return tool;
        const names = mask.names().filter((name) => masked.includes(`[secret:${name}]`));
        throw new UserError(
          `${tool.name} holds the value of the secret ${names.join(', ')}, so it was not exported. Refer to the secret by its name.`,
        );
      }),

    /** The published version, unless the draft is asked for or there is none. */
    export: anyCaller
      .input(z.object({ key: z.string(), draft: z.boolean().default(false) }))
      .query(({ input }) => {
        const { key, draft, published, createdAt, updatedAt } = catalog.get(input.key);
        const definition = input.draft ? draft : (published?.definition ?? draft);
        const spec = specOf(definition, {
          toolId: key,
          draft: definition !== published?.definition,
          createTimestamp: createdAt,
          updateTimestamp: updatedAt,
        });
        return {
          fileName: `${definition.name || 'tool'}.json`,
          text: `${JSON.stringify(mask.fields(spec), null, 2)}\n`,
        };
      }),
  });
}

async function syntaxErrorOf(sandbox: Sandbox, definition: ToolDefinition): Promise<string | null> {
  const error = await sandbox.findSyntaxError(definition);
  return error && `code: ${describeSandboxError(error)}`;
}
