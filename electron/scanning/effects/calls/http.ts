import { isDefaultBranch, UNKNOWN } from './git.ts';
import {
  PAYMENT,
  PERMISSIONS,
  PULL_REQUEST_MERGE,
  remote,
  REMOTE_DELETE,
  VISIBILITY,
  type Irreversible,
} from './irreversible.ts';

export const DEFAULT_COMMIT = remote('a commit to the default branch');

/** A request to a web API. `text` holds its address and its body. */
export function judgeRequest(method: string, text: string): Irreversible | undefined {
  if (/^(?:get|head|options)$/i.test(method)) return undefined;
  if (/^delete$/i.test(method) || method.includes(UNKNOWN)) return REMOTE_DELETE;
  if (/\/merges?(?![\w-])|\b(?:mergePullRequest|enablePullRequestAutoMerge|mergeBranch)\b/.test(text))
    return PULL_REQUEST_MERGE;
  if (/\bmutation\b/.test(text) && /\bdelete[A-Z]|[a-z]Delete\b/.test(text)) return REMOTE_DELETE;
  if (/\/(?:charges|payments?|payment_intents|payouts|refunds|transfers)(?![\w-])/.test(text)) return PAYMENT;
  if (/\/(?:collaborators|permissions|members(?:hips)?|protection|rulesets|keys|acl)(?![\w-])/.test(text))
    return PERMISSIONS;
  if (/\b(?:visibility|private)[\\"]{0,4}\s?[:=]/.test(text)) return VISIBILITY;
  if (/\bforce[\\"]{0,4}\s?[:=]\s?true/.test(text)) return remote('a forced change');
  const ref = /\/git\/refs\/(heads\/[\w./-]{1,200})/.exec(text)?.[1];
  if (ref && isDefaultBranch(ref, null)) return DEFAULT_COMMIT;
  if (!/\/contents\/|\/repository\/(?:files|commits)\b/.test(text)) return undefined;
  const branches = [...text.matchAll(/\bbranch[\\"]{0,4}\s?[:=]\s?[\\"]{0,4}([\w./-]{1,200})/g)];
  return branches.length === 0 || branches.some(([, name = '']) => isDefaultBranch(name, null))
    ? DEFAULT_COMMIT
    : undefined;
}
