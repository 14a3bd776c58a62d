import { isDeepStrictEqual } from 'node:util';
import { diffFields } from '#shared/field-diff.ts';
import { isRecord } from '#shared/is-record.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { readTool } from '#shared/tool-file/read.ts';
import { describeProblems } from '#shared/tool-problems.ts';
import { looksSecret } from '#shared/upstream/launch-secrets.ts';
import { AUTH_SCHEME, writtenPartOf } from '#shared/upstream/secret-signs.ts';
import { mapTexts } from '../../../base/map-texts.ts';
import type { PortablePaths } from '../../../base/portable-paths.ts';
import { UserError } from '../../../base/user-error.ts';
import type { Studio } from '../../../gate/studio.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { Agents } from '../../../state/agents/agents.ts';
import { nameOf } from '../../../tools/local/catalog-entry.ts';
import type { Catalog } from '../../../tools/local/catalog.ts';
import { missingSecretsOf, type Runtime } from '../../../tools/local/local-tool.ts';
import { specOf } from '../../../tools/local/write-tool-file.ts';
import { publishFromFile } from '../routers/publish-from-file.ts';
import { toolQuestion } from '../views/tool-questions.ts';
import type { SetUpFile } from './schema.ts';
import { secretNameFor, withoutSecrets, withValues } from './secret-references.ts';
import { hasName, sortedRecord, type Change, type Section } from './section.ts';

const NO_BOOKKEEPING = { toolId: '', draft: false, createTimestamp: 0, updateTimestamp: 0 };
const LEFT_OUT = new Set(['name', 'toolSafety', ...Object.keys(NO_BOOKKEEPING)]);

interface ToolsParts extends Pick<Runtime, 'vault'> {
  catalog: Catalog;
  studio: Studio;
  agents: Agents;
  paths: PortablePaths;
  mask: Mask;
}

export function toolsSection({ catalog, studio, agents, vault, paths, mask }: ToolsParts): Section {
  const published = () =>
    catalog
      .all()
      .flatMap(({ builtIn, enabled, published: version }) =>
        version && !builtIn ? [{ enabled, tool: version.definition }] : [],
      );

  /** A tool as the file has it, and the values of the secrets that were typed into its variables. */
  function fieldsOf(tool: ToolDefinition) {
    const values = new Map<string, string>();
    const variables = tool.variables.map(({ name, value }) => {
      const isSecret = looksSecret(name, value) || withoutSecrets(value, mask) !== value;
      if (!isSecret || writtenPartOf(value) === '' || value.includes('${')) return { name, value };
      const [scheme, secret] = [AUTH_SCHEME.exec(value)?.[0] ?? '', secretNameFor(tool.name, name)];
      values.set(secret, value.slice(scheme.length));
      return { name, value: `${scheme}\${${secret}}` };
    });
    const spec = specOf(
      { ...tool, variables, grants: mapTexts(tool.grants, paths.shorten), extras: {} },
      NO_BOOKKEEPING,
    );
    return { fields: Object.fromEntries(Object.entries(spec).filter(([key]) => !LEFT_OUT.has(key))), values };
  }

  function definitionOf(name: string, spec: object): ToolDefinition {
    if (hasName(spec, 'name')) throw new UserError('Its key is its name, so remove "name".');
    // Paths are checked as whole ones.
    const whole = Object.entries(spec).map(([key, field]: [string, unknown]) => [
      key,
      expandGrants(key, field),
    ]);
    const { tool, problems, unknownFields = [] } = readTool({ ...Object.fromEntries(whole), name });
    if (!tool || problems.length > 0) throw new UserError(describeProblems(problems));
    if (unknownFields.length > 0) throw new UserError(`Unknown key "${unknownFields.join('", "')}".`);
    return tool;
  }

  function expandGrants(key: string, field: unknown): unknown {
    if (key === 'sandboxOverrides') return mapTexts(field, paths.expand);
    if (key !== 'x-gatehouse' || !isRecord(field)) return field;
    return { ...field, commands: mapTexts(field.commands, paths.expand) };
  }

  function switchChange(name: string, enabled: boolean): Change | undefined {
    const entry = catalog.find(name);
    if (!entry || entry.enabled === enabled) return undefined;
    const { details, tools } = toolQuestion(
      agents,
      mask,
      'enable',
      [entry.published?.definition ?? entry.draft],
      [entry.author?.name],
    );
    return {
      title: `${enabled ? 'Enable' : 'Disable'} the tool ${nameOf(entry)}`,
      ...(enabled ? { details, tools } : { details: [], tools: [] }),
      make: ({ by }) => catalog.setEnabled(entry.key, enabled, by),
    };
  }

  function planTool(name: string, { enabled, ...spec }: SetUpFile['tools'][string]): Change | undefined {
    const entry = catalog.find(name);
    const conflict = catalog.nameConflict(name, entry && !entry.builtIn ? entry.key : null);
    if (conflict !== undefined) throw new UserError(`${conflict}.`);
    const stored = entry?.published && fieldsOf(entry.published.definition);
    const read = definitionOf(name, spec);
    const tool = {
      ...read,
      variables: withValues(read.variables, stored?.values ?? new Map<string, string>()),
    };
    const wanted = fieldsOf(tool);
    const changed = diffFields(stored?.fields, wanted.fields).map(({ field }) => field);
    if (changed.length === 0 && isDeepStrictEqual(stored?.values, wanted.values))
      return switchChange(name, enabled);

    const question = toolQuestion(agents, mask, 'publish', [tool], [entry?.author?.name]);
    return {
      ...question,
      title: `${stored ? 'Change' : 'Add'} the tool ${name}`,
      details: [
        ...(stored ? [`It changes ${changed.join(', ') || 'a secret'}.`] : []),
        ...(enabled ? [] : ['It is disabled.']),
        ...question.details,
      ],
      async make({ by, cancelled }) {
        const missing = missingSecretsOf(tool, vault);
        if (missing !== undefined)
          return `The tool ${name} is not published. ${missing} Then apply the file again.`;
        const existing = catalog.find(name);
        const { key } = existing ? catalog.replaceDraft(existing.key, tool) : catalog.create(tool);
        if (catalog.get(key).enabled !== enabled) catalog.setEnabled(key, enabled, by);
        const failure = await publishFromFile({ catalog, studio }, { key, definition: tool, by, cancelled });
        return failure === null ? undefined : `The tool ${name} is not published: ${failure}`;
      },
    };
  }

  return {
    write(note) {
      const tools = published().flatMap(({ enabled, tool }) => {
        const { fields } = fieldsOf(tool);
        if (!isDeepStrictEqual(withoutSecrets(fields, mask), fields)) {
          note(
            `The tool ${tool.name} is left out, because its code or tests hold a secret. Give it the secret in a variable.`,
          );
          return [];
        }
        if (tool.approvalWaivedAt !== null)
          note(`The tool ${tool.name} will need approval elsewhere: no file carries a waiver.`);
        return [[tool.name, { ...(!enabled && { enabled }), ...fields }] as const];
      });
      const builtIns = catalog.all().filter(({ builtIn }) => builtIn);
      return {
        tools: sortedRecord(tools),
        builtInTools: sortedRecord(builtIns.map((entry) => [nameOf(entry), entry.enabled])),
      };
    },

    plan({ file, at, keep }) {
      for (const [name, enabled] of Object.entries(file.builtInTools))
        at(['builtInTools', name], () => {
          if (catalog.find(name)?.builtIn !== true)
            throw new UserError('There is no such built-in tool. See "gatehouse tool list".');
          return switchChange(name, enabled);
        });
      for (const [name, entry] of Object.entries(file.tools))
        at(['tools', name], () => planTool(name, entry));
      for (const { tool } of published()) if (!hasName(file.tools, tool.name)) keep(`the tool ${tool.name}`);
    },
  };
}
