import { useEffect, useEffectEvent, useState } from 'react';
import { diffFields } from '#shared/field-diff.ts';
import type { SandboxError } from '#shared/sandbox-report.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { api } from '../../../api/client.ts';
import type { Draft } from '../draft/use-draft.ts';

const READ_AFTER_MS = 500;

type Reading = { tool: ToolDefinition; mistake: null } | { tool: null; mistake: SandboxError };

/** A module with the fields that its code gives. Any other tool is as it stands. */
export async function readFromCode(tool: ToolDefinition, signal: AbortSignal): Promise<Reading> {
  const { code, module, extras, approvalWaivedAt } = tool;
  if (!module) return { tool, mistake: null };
  const { definition, mistake } = await api.tools.readModule.mutate({ code, module }, { signal });
  return definition
    ? { tool: { ...definition, code, module, extras, approvalWaivedAt }, mistake: null }
    : { tool: null, mistake };
}

/** Keeps a module's fields in step with its code, and gives the mistake that stops that. The code is saved either way. */
export function useReading({ tool, detail, edit }: Draft): SandboxError | undefined {
  const [mistake, setMistake] = useState<SandboxError>();
  const source = sourceOf(tool);

  const read = useEffectEvent((signal: AbortSignal) => readFromCode(tool, signal));
  const take = useEffectEvent((readSource: string, reading: Reading) => {
    if (readSource !== source) return;
    setMistake(reading.mistake ?? undefined);
    // Only looking at a template must not store it.
    if (!reading.tool || !detail || diffFields(reading.tool, tool).length === 0) return;
    const { code: _code, module: _module, ...fields } = reading.tool;
    edit({ outputSchema: undefined, ...fields });
  });
  const isStored = detail !== undefined;
  useEffect(() => {
    if (source === '' || !isStored) return undefined;
    const stopper = new AbortController();
    const timer = setTimeout(() => {
      // If the host is away, a run or a publish reads the code anyway.
      read(stopper.signal).then(
        (reading) => take(source, reading),
        () => undefined,
      );
    }, READ_AFTER_MS);
    return () => {
      clearTimeout(timer);
      stopper.abort();
    };
  }, [source, isStored]);

  return tool.module && mistake;
}

/** Differs whenever one of a module's own files does. */
export function sourceOf({ code, module }: ToolDefinition): string {
  return module ? JSON.stringify([code, module.files]) : '';
}
