import { wideCommandsOf } from './command-grants.ts';
import type { Grants } from './grants.ts';
import {
  highest,
  isAbove,
  oneBandLower,
  type EFFECTS,
  type Level,
  type Reason,
  type Risk,
} from './levels.ts';
import { scanLocalTool, type ToolText } from './scan/definitions/scan-local-tool.ts';
import { secretNamesOf } from './secret-names.ts';
import { APPROVAL_MODES, type ApprovalMode, type ToolDefinition } from './tool-definition.ts';

export type Effect = (typeof EFFECTS)[number];

/** `untrusted`: the result may hold untrusted content. `outbound`: the tool can send data out. */
export type Label = 'untrusted' | 'outbound';

export interface Posture extends Risk {
  effect: Effect;
  labels: Label[];
  approval: ApprovalMode;
  /** It can write only where a snapshot covers, and can connect to no host without a decision. */
  isContained: boolean;
  /** For a server's tool: the level of a call that turns out only to read. */
  readLevel?: Level;
}

type PostureFacts = Pick<ToolDefinition, 'grants' | 'variables' | 'approval' | 'approvalWaivedAt'> &
  Partial<Pick<ToolDefinition, 'tags' | 'code' | 'module'>>;

export const DELETE_TAG = 'http-delete';
const DELETES: Reason = {
  level: 'L5',
  text: `Deletes data through an API (by its code, or the tag ${DELETE_TAG})`,
};
const DELETE_METHOD = /\bmethod["']?\s*:\s*["'`]DELETE["'`]/i;

/**
 * A sandboxed tool's risk, from what the sandbox lets it reach. What it says of itself can only cost it the lower level.
 * Without `hasOsSandbox` it is the definition's own, the same on every machine. Whatever decides a call must pass it.
 */
export function postureOf(tool: PostureFacts & ToolText, hasOsSandbox = () => true): Posture {
  const programs = programReason(tool.grants, hasOsSandbox);
  const runsAnything = programs?.level === 'L5';
  const deletes = canWriteToNetwork(tool.grants) && saysItDeletes(tool);
  const reasons = [
    ...(deletes ? [DELETES] : []),
    ...secretReasons(tool),
    ...networkReasons(tool.grants),
    ...machineReasons(tool.grants),
    ...(programs ? [programs] : []),
  ];
  const inherent = highest(reasons.map((reason) => reason.level));
  const approval = approvalOf(tool, inherent, runsAnything);
  const isContained = tool.grants.networkMode === 'blocked' && !runsAnything;
  let effective: Level | undefined;
  return {
    inherent,
    // On demand: a process's first scan compiles every pattern, and opening a data folder needs no level.
    get effective() {
      effective ??=
        lowersLevel(approval) && scanLocalTool(tool).length === 0 ? oneBandLower(inherent) : inherent;
      return effective;
    },
    reasons: reasons.length > 0 ? reasons.toSorted((a, b) => b.level.localeCompare(a.level)) : [SEALED],
    effect: effectOf(tool.grants, deletes),
    labels: labelsOf(tool.grants, isContained),
    approval,
    isContained,
  };
}

/** Each call that changes something is approved, or can be undone. */
export function lowersLevel(approval: ApprovalMode): boolean {
  return approval === 'human' || approval === 'auto';
}

export function defaultServerApproval(inherent: Level): ApprovalMode {
  return isAbove(inherent, 'L3') ? 'auto' : 'none';
}

export function defaultApproval(inherent: Level): ApprovalMode {
  return isAbove(inherent, 'L3') ? 'human' : 'none';
}

/** What a test run does for real, since only changes to files can go to a scratch folder. */
export function realEffectsOf(grants: Grants): string[] {
  const effects = [];
  if (canWriteToNetwork(grants))
    effects.push('Requests that are not reads (POST, PUT, DELETE) are really sent.');
  if (grants.commands.length > 0) effects.push(`Programs really run: ${grants.commands.join(', ')}.`);
  return effects;
}

const SEALED: Reason = { level: 'L0', text: 'Has no grants: no access outside the sandbox' };

function approvalOf(
  { approval, approvalWaivedAt, grants }: PostureFacts,
  inherent: Level,
  runsAnything: boolean,
): ApprovalMode {
  if (approval === 'auto' && !runsAnything) return approval;
  // A waiver covers the risk that the person saw, so it lapses when the level rises.
  const waived =
    approvalWaivedAt !== null && !isAbove(inherent, approvalWaivedAt) && grants.commands.length === 0;
  const least = waived ? 'none' : defaultApproval(inherent);
  return APPROVAL_MODES.indexOf(approval) > APPROVAL_MODES.indexOf(least) ? approval : least;
}

/** Grants cannot tell a DELETE from another write. What a tool says here can only raise its risk. */
function saysItDeletes({ tags = [], code = '', module }: PostureFacts): boolean {
  const texts = module ? [code, ...Object.values(module.files)] : [];
  return tags.includes(DELETE_TAG) || texts.some((text) => DELETE_METHOD.test(text));
}

function secretReasons(tool: PostureFacts): Reason[] {
  const names = secretNamesOf(tool);
  if (names.length === 0) return [];
  const text = `Reads the secret${names.length > 1 ? 's' : ''} ${names.join(', ')}`;
  return [{ level: 'L2', text, remedy: 'Remove the variables that name a secret' }];
}

function networkReasons(grants: Grants): Reason[] {
  const { networkMode, hostsAllow } = grants;
  if (networkMode === 'blocked') return [];
  const remedy = 'List only the hosts that it needs';
  if (networkMode === 'open')
    return [{ level: 'L4', text: 'Can reach any address, private ones too', remedy }];
  if (networkMode === 'strict') {
    return [{ level: 'L3', text: 'Can reach any public address', remedy: 'Block the network' }];
  }
  if (hostsAllow.includes('*')) return [{ level: 'L4', text: 'Can reach any host (* is listed)', remedy }];
  const text =
    hostsAllow.length > 0 ? `Can reach ${hostsAllow.join(', ')}` : 'Has a network allowlist, now empty';
  return [{ level: 'L3', text, remedy: 'Block the network' }];
}

function machineReasons({ fileRead, fileWrite, destructive, fsBasePath }: Grants): Reason[] {
  const root = fsBasePath ?? 'the workspace';
  const reasons: Reason[] = [];
  if (fileRead)
    reasons.push({ level: 'L3', text: `Can read files in ${root}`, remedy: 'Turn off Read files' });
  if (fileWrite)
    reasons.push({ level: 'L4', text: `Can write files in ${root}`, remedy: 'Turn off Write files' });
  if (destructive) {
    reasons.push({
      level: 'L5',
      text: `Can move and delete files in ${root}`,
      remedy: 'Turn off Move and delete files',
    });
  }
  return reasons;
}

function programReason({ commands }: Grants, hasOsSandbox: () => boolean): Reason | undefined {
  if (commands.length === 0) return undefined;
  const wide = wideCommandsOf(commands);
  const runs = `Can run ${commands.join(', ')}`;
  if (wide.length > 0) {
    const remedy = `Replace ${wide.join(', ')} with narrow commands, such as npm test or git log *`;
    return { level: 'L5', text: `${runs}, in the OS sandbox where this system has one`, remedy };
  }
  const remedy = 'Remove its commands';
  return hasOsSandbox()
    ? { level: 'L4', text: `${runs} in the OS sandbox (L5 on a system without one)`, remedy }
    : { level: 'L5', text: `${runs} with all of your rights: this system has no OS sandbox`, remedy };
}

function canWriteToNetwork({ networkMode, readOnly }: Grants): boolean {
  return networkMode !== 'blocked' && !readOnly;
}

function effectOf(grants: Grants, deletes: boolean): Effect {
  if (grants.commands.length > 0) return 'execute';
  if (grants.destructive || deletes) return 'destroy';
  return grants.fileWrite || canWriteToNetwork(grants) ? 'write' : 'read';
}

function labelsOf(grants: Grants, isContained: boolean): Label[] {
  const { networkMode, hostsAllow, fileRead } = grants;
  const runsPrograms = grants.commands.length > 0;
  const online = networkMode !== 'blocked';
  // Anyone can own a name under *.com or *.workers.dev, and no rule tells those from a private domain.
  const picksItsHost =
    online && (networkMode !== 'allowlist' || hostsAllow.some((host) => host.startsWith('*')));
  const labels: Label[] = [];
  if (online || fileRead || runsPrograms) labels.push('untrusted');
  if (picksItsHost || canWriteToNetwork(grants) || (runsPrograms && !isContained)) labels.push('outbound');
  return labels;
}
