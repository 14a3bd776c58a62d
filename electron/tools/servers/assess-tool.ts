import { highest, isAbove, oneBandLower, type Level, type Reason } from '#shared/levels.ts';
import { lowersLevel, defaultServerApproval, type Label, type Posture } from '#shared/posture.ts';
import type { UpstreamTool } from '#shared/scan/finding.ts';
import type { ServerRisk } from '#shared/upstream/risk/server-risk.ts';
import type { InferredEffect, ToolChoices } from '#shared/upstream/server-views.ts';

interface ToolFacts {
  tool: UpstreamTool;
  server: ServerRisk;
  inferred: { effect: InferredEffect; labels: Label[]; openWorld: boolean };
  choices: ToolChoices;
  trustContent: boolean;
  hasScannerFinding: boolean;
}

const CORRECT_EFFECT = 'Correct its effect if that is wrong';

const EFFECT_REASONS: Record<InferredEffect, Reason> = {
  read: { level: 'L1', text: 'Only reads' },
  write: { level: 'L3', text: 'Changes data', remedy: CORRECT_EFFECT },
  unknown: {
    level: 'L3',
    text: 'Does not say what it does, so it counts as a write',
    remedy: 'Set its effect',
  },
  admin: { level: 'L4', text: 'Handles permissions, credentials or money', remedy: CORRECT_EFFECT },
  destroy: { level: 'L5', text: 'Deletes or destroys data', remedy: CORRECT_EFFECT },
  execute: {
    level: 'L5',
    text: 'Runs commands, code or queries that the caller supplies',
    remedy: CORRECT_EFFECT,
  },
};

/** An upstream tool's posture: its own facts, its server's, and what a person has corrected. */
export function assessTool(facts: ToolFacts): Omit<Posture, 'effect'> & { effect: InferredEffect } {
  const { server, inferred, choices } = facts;
  const effect = choices.effect ?? inferred.effect;
  // A tool's own labels are the more particular word, so they stand on a server whose content is trusted.
  const labels =
    choices.labels ?? inferred.labels.filter((label) => label !== 'untrusted' || !facts.trustContent);
  const reasons = [
    ...toolReasons(facts, effect, labels),
    ...server.toolReasons,
    ...(effect === 'read' ? [] : server.nonReadFloors),
    ...corrections(facts, effect, labels),
  ];
  const inherent = highest(reasons.map((reason) => reason.level));
  const approval = choices.approval ?? defaultServerApproval(inherent);
  const { isContained } = server;
  return {
    inherent,
    effective: lowersLevel(approval) && !facts.hasScannerFinding ? oneBandLower(inherent) : inherent,
    reasons: reasons.toSorted((a, b) => b.level.localeCompare(a.level)),
    effect,
    labels: [...new Set(labels)],
    approval,
    isContained,
    readLevel:
      effect === 'read' ? inherent : highest(['L1', ...server.toolReasons.map(({ level }) => level)]),
  };
}

function toolReasons(
  { tool, inferred, choices }: ToolFacts,
  effect: InferredEffect,
  labels: Label[],
): Reason[] {
  const reasons = [EFFECT_REASONS[effect]];
  if (effect === 'read' && inferred.openWorld)
    reasons.push({ level: 'L2', text: 'Can access the internet or other outside systems' });
  if (labels.includes('outbound')) {
    const remedy = 'Remove the label outbound if that is wrong';
    reasons.push({ level: 'L3', text: 'Can send data out', remedy });
  }
  const described = [tool.description, choices.description].some((text) => text?.trim());
  const annotated = Object.values(tool.annotations ?? {}).some((hint) => typeof hint === 'boolean');
  if (!described && !annotated) {
    reasons.push({
      level: 'L4',
      text: 'Has neither a description nor annotations',
      remedy: 'Give it a description',
    });
  }
  // Some servers put the hint on every tool; a person who has set `read` has overruled it.
  if (tool.annotations?.destructiveHint === true && choices.effect !== 'read') {
    reasons.push({ level: 'L4', text: 'Its server says that it may overwrite or remove data' });
  }
  return reasons;
}

function corrections(
  { tool, inferred, choices }: ToolFacts,
  effect: InferredEffect,
  labels: Label[],
): Reason[] {
  const texts = [];
  if (lowersRisk(inferred.effect, effect))
    texts.push(`You corrected its effect from ${inferred.effect} to ${effect}`);
  else if (choices.effect === 'read' && tool.annotations?.destructiveHint === true)
    texts.push('You marked it as a read, though its server says that it may remove data');
  for (const label of inferred.labels) {
    if (labels.includes(label)) continue;
    texts.push(choices.labels ? `You removed the label ${label}` : "You trust its server's content");
  }
  return texts.map((text) => ({ level: 'L0', text, mark: 'corrected' }));
}

function lowersRisk(from: InferredEffect, to: InferredEffect): boolean {
  const levelOf = (effect: InferredEffect): Level => EFFECT_REASONS[effect].level;
  return isAbove(levelOf(from), levelOf(to));
}
