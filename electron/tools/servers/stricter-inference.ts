import type { Label } from '#shared/posture.ts';
import type { InferredEffect } from '#shared/upstream/server-views.ts';

const BY_RISK: readonly InferredEffect[] = ['read', 'unknown', 'write', 'admin', 'destroy', 'execute'];

/** What was inferred when a tool was accepted, raised to what is inferred for the same definition now. */
export function stricterOf<Inferred extends { effect: InferredEffect; labels: Label[]; openWorld: boolean }>(
  pinned: Inferred,
  now: Inferred,
): Inferred {
  return {
    ...(BY_RISK.indexOf(now.effect) > BY_RISK.indexOf(pinned.effect) ? now : pinned),
    labels: [...new Set([...pinned.labels, ...now.labels])],
    openWorld: pinned.openWorld || now.openWorld,
  };
}
