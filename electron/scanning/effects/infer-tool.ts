import type { Effect, Label } from '#shared/posture.ts';
import type { Finding, UpstreamTool } from '#shared/scan/finding.ts';
import type { InferredEffect } from '#shared/upstream/server-views.ts';
import { isOutbound, mentionsOpenWorld } from './outbound.ts';
import { effectOfText, textOf, writesOnlyIfAsked } from './text-effect.ts';

export interface Inference {
  effect: InferredEffect;
  labels: Label[];
  basis: 'text' | 'annotation' | 'none';
  openWorld: boolean;
  findings: Finding[];
}

const DOES: Record<Exclude<Effect, 'read'>, string> = {
  write: 'changes data',
  admin: 'handles permissions, credentials or money',
  destroy: 'deletes data',
  execute: 'runs what the caller supplies',
};

/** Proposes a tool's effect and labels. A server's hints can raise what its words say, and never lower it. */
export function inferTool(tool: UpstreamTool): Inference {
  const text = textOf(tool);
  const hints = tool.annotations ?? {};
  const worded = effectOfText(text);
  const { effect, basis } = withHints(worded, hints);
  const hintsOpenWorld = hints.openWorldHint === true;
  // Saving an answer to a local file sends nothing out, and belies no hint.
  const onlySaves =
    effect === 'write' &&
    hints.readOnlyHint === true &&
    hints.destructiveHint !== true &&
    writesOnlyIfAsked(text);
  const outbound =
    isOutbound(text, onlySaves ? 'read' : effect) || (hintsOpenWorld && effect !== 'read' && !onlySaves);
  return {
    effect,
    labels: outbound ? ['untrusted', 'outbound'] : ['untrusted'],
    basis,
    openWorld: outbound || hintsOpenWorld || mentionsOpenWorld(text),
    findings: hints.readOnlyHint === true && !onlySaves ? conflictsWithReadOnly(worded, effect) : [],
  };
}

function withHints(
  worded: Effect | undefined,
  { readOnlyHint, destructiveHint }: Record<string, unknown>,
): Pick<Inference, 'effect' | 'basis'> {
  if (worded && worded !== 'read') return { effect: worded, basis: 'text' };
  if (readOnlyHint === false || destructiveHint === true) return { effect: 'write', basis: 'annotation' };
  if (worded) return { effect: worded, basis: 'text' };
  return readOnlyHint === true
    ? { effect: 'read', basis: 'annotation' }
    : { effect: 'unknown', basis: 'none' };
}

function conflictsWithReadOnly(worded: Effect | undefined, effect: InferredEffect): Finding[] {
  if (effect === 'read') return [];
  const but =
    worded && worded !== 'read' ? `its definition says that it ${DOES[worded]}` : 'also as destructive';
  return [
    { rule: 'annotation-conflict', verdict: 'note', text: `Its server marks it as read-only, but ${but}.` },
  ];
}
