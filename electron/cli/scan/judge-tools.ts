import type { Label } from '#shared/posture.ts';
import { scanTool, toolNamesOf } from '#shared/scan/definitions/scan-definition.ts';
import type { Finding } from '#shared/scan/finding.ts';
import type { InferredEffect } from '#shared/upstream/server-views.ts';
import { inferTool } from '../../scanning/effects/infer-tool.ts';
import type { ListedTool } from './listed-tools.ts';

export const VERDICTS = ['clean', 'warn', 'block'] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface JudgedTool {
  name: string;
  server: string | null;
  verdict: Verdict;
  findings: Finding[];
  effect: InferredEffect;
  labels: Label[];
}

/** Each tool beside the others of its own server. The file may hold servers that are never connected together. */
export function judgeTools(tools: ListedTool[]): JudgedTool[] {
  const namesakes = Map.groupBy(tools, keyOf);
  const namesByServer = new Map(
    Array.from(Map.groupBy(tools, serverOf), ([server, own]) => [
      server,
      toolNamesOf(own.map(({ definition }) => definition)),
    ]),
  );
  return tools.map((tool) => {
    const { definition, server } = tool;
    const { effect, labels, findings } = inferTool(definition);
    findings.push(...scanTool(definition, namesByServer.get(serverOf(tool))));
    const hasTwin = (namesakes.get(keyOf(tool))?.length ?? 0) > 1;
    if (tool.flaw !== null) findings.push({ rule: 'malformed', verdict: 'block', text: `${tool.flaw}.` });
    if (hasTwin)
      findings.push({
        rule: 'shadow-name',
        verdict: 'block',
        text: 'Another tool of its server has this name.',
      });
    return { name: definition.name, server, verdict: verdictOf(findings), findings, effect, labels };
  });
}

export function serverOf({ source, server }: ListedTool): string {
  return JSON.stringify([source, server]);
}

function keyOf({ source, server, definition }: ListedTool): string {
  return JSON.stringify([source, server, definition.name.toLowerCase()]);
}

function verdictOf(findings: Finding[]): Verdict {
  return VERDICTS.findLast((verdict) => findings.some((finding) => finding.verdict === verdict)) ?? 'clean';
}
