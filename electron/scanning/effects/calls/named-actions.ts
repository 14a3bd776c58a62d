import { hasFlag, isOn, textsOf, type Call } from './call.ts';
import { FORCE_PUSH, judgePushOption, judgeRefspec, PUSH_OF_ALL, type Branches } from './git.ts';
import { DEFAULT_COMMIT, judgeRequest } from './http.ts';
import {
  PAYMENT,
  PERMISSIONS,
  PUBLISHING,
  PULL_REQUEST_MERGE,
  remote,
  VISIBILITY,
  worstOf,
  type Irreversible,
} from './irreversible.ts';
import { modesOf, wordsOfMode } from './modes.ts';

const REF_KEY = /\b(?:branch|branches|refs?|refspecs?|ref specs?)(?: names?)?$/;
const START_KEY = /^(?:start|from|base|source|parent)\b/;
const HOSTED_KEY = /^(?:owner|org|organization|workspace|(?:project|repo|repository) (?:id|key|slug))$/;
const FORCE_KEY = /^(?:(?:allow|use|is) )?forced?\b(?! (?:refresh|reload|new|color))/;
const PAYS =
  /^(?:\w+ )?(?:pay|buy|sell|withdraw|refund|purchase)\b|\b(?:create|make|send|capture|confirm|submit|execute|process|issue|initiate|approve) (?:\w+ )?(?:payment(?! link| method)|charge|payout|refund|transfer|money|funds|transaction|trade|subscription)|\bplace (?:\w+ )?order|\b(?:transfer|send|swap) (?:funds?|money|tokens?|coins?|eth|sol|btc|usdc)\b/;
const SETS_ACCESS =
  /\b(?:share|unshare|grant|revoke|permissions?|collaborators?|acl|make (?:\w+ )?(?:public|private)|transfer (?:repo|repository|project|ownership))\b/;

/** The tool's name, followed by the use that the call chose. */
function phraseOf(call: Call): string {
  return [...call.words, ...modesOf(call).flatMap(wordsOfMode)]
    .join(' ')
    .replace(/\b(?:merge|pull) requests?\b|\bmr\b/g, 'pr');
}

/** Whether the call names something that a service keeps. */
export function isHosted(call: Call): boolean {
  return (
    call.args.some(
      ({ key, isNested }) => !isNested && (HOSTED_KEY.test(key) || /^(?:url|bucket)$/.test(key)),
    ) || /\b(?:pr|issue|github|gitlab|bitbucket|remote (?:branch|tag))\b/.test(phraseOf(call))
  );
}

/** What a tool's name and arguments say that it does, apart from deleting. */
export function judgeNamedAction(
  call: Call,
  isLocal: boolean,
  branches: () => Branches,
): Irreversible | undefined {
  const phrase = phraseOf(call);
  return worstOf([
    isApiCommit(call, phrase) ? judgeApiCommit(call, branches) : undefined,
    isGitPush(call, phrase) ? judgePush(call, phrase, branches) : undefined,
    judgeMerge(call, phrase, isLocal),
    publishesPackage(call, phrase) ? PUBLISHING : undefined,
    PAYS.test(phrase) ? PAYMENT : undefined,
    judgeAccess(call, phrase),
    judgeHttpCall(call),
    hasFlag(call, FORCE_KEY) || /\bforce\b/.test(phrase) ? { what: 'a forced change', isLocal } : undefined,
  ]);
}

export function isGitPush(call: Call, phrase = phraseOf(call)): boolean {
  if (!/\bpush\b/.test(phrase) || /\bstash\b/.test(phrase) || isApiCommit(call, phrase)) return false;
  return (
    /\bgit\b/i.test(`${phrase} ${call.description}`) ||
    call.parameters.some(({ name }) => REF_KEY.test(name) || name === 'remote')
  );
}

function judgePush(call: Call, phrase: string, branches: () => Branches): Irreversible | undefined {
  if (hasFlag(call, FORCE_KEY) || /\bforce\b/.test(phrase)) return FORCE_PUSH;
  if (hasFlag(call, /^(?:push )?(?:mirror|all|all branches|prune)$/)) return PUSH_OF_ALL;
  const refs = textsOf(
    call.args,
    new RegExp(`${REF_KEY.source}|^(?:target|destination|dest|to|tag|tag name)$`),
  );
  const namesSource = call.args.some(
    (argument) =>
      argument.declared &&
      isOn(argument) &&
      REF_KEY.test(argument.key) &&
      !/^(?:remote|upstream)/.test(argument.key),
  );
  // A server hands these to git, which reads an option wherever it stands.
  const words = textsOf(call.args, /^(?!.*message)/).flatMap((text) => text.split(/\s+/, 100));
  const extra = textsOf(call.args, /^(?:extra )?(?:args|arguments|options|flags)$/);
  const refspecs = [...refs, ...extra].flatMap((text) => text.trim().split(/[\s,]+/, 100)).filter(Boolean);
  return worstOf([
    ...words.filter((word) => word.startsWith('-')).map(judgePushOption),
    ...[...refspecs, ...(namesSource ? [] : ['HEAD'])].map((refspec) => judgeRefspec(refspec, branches)),
  ]);
}

function isApiCommit({ parameters }: Call, phrase: string): boolean {
  const takes = (name: RegExp) => parameters.some((parameter) => name.test(parameter.name));
  if (!takes(HOSTED_KEY) && !(takes(/^(?:repo|repository|project)$/) && takes(/^(?:content|files)$/)))
    return false;
  if (/\b(?:comment|review|pr|issue|status|release)\b/.test(phrase)) return false;
  if (/\b(?:update|move|set) (?:git )?(?:ref|reference)$/.test(phrase)) return true;
  const isOnRepository = takes(REF_KEY) || takes(/^(?:repo|repository|commit message)\b/);
  return isOnRepository && /\b(?:files?|contents?|commit|push)\b/.test(phrase);
}

function judgeApiCommit({ args }: Call, branches: () => Branches): Irreversible | undefined {
  const refs = args.filter(({ key }) => REF_KEY.test(key) && !START_KEY.test(key));
  const names = textsOf(refs, /./).filter((name) => name.trim() !== '');
  const isNamed = refs.some(({ declared, value }) => declared && names.includes(value as string));
  const onDefault = () => ({ current: ['main'], defaultBranch: branches().defaultBranch });
  return !isNamed || names.some((name) => judgeRefspec(name, onDefault)) ? DEFAULT_COMMIT : undefined;
}

function judgeMerge(call: Call, phrase: string, isLocal: boolean): Irreversible | undefined {
  const isPullRequest = /\bpr\b/.test(phrase);
  if (
    hasFlag(call, /^(?:enable |set )?(?:auto ?merge|merge when\b.*)$/) ||
    (isPullRequest && hasFlag(call, /auto complete$|^merge$/))
  )
    return remote('an automatic merge');
  const states = textsOf(call.args, /^(?:state|status|state event|event)$/);
  if (
    isPullRequest &&
    (/\b(?:accept|complete|land) pr\b/.test(phrase) ||
      states.some((state) => /^(?:merged?|completed)$/i.test(state)))
  )
    return PULL_REQUEST_MERGE;
  if (!/\b(?:auto)?merge\b/.test(phrase) || /\b(?:disable|cancel|abort|cells?|pdfs?)\b/.test(phrase))
    return undefined;
  return isPullRequest ? PULL_REQUEST_MERGE : { what: 'a merge', isLocal };
}

function publishesPackage({ description }: Call, phrase: string): boolean {
  const about = `${phrase} ${description.slice(0, 200)}`;
  return (
    /\b(?:publish|upload (?:package|crate|gem)|push (?:image|package|gem)|docker push)\b/.test(phrase) &&
    /\b(?:packages?|crates?|gem|npm|pypi|cargo|registry|docker|extension|module)\b/i.test(about)
  );
}

function judgeAccess({ args }: Call, phrase: string): Irreversible | undefined {
  if (SETS_ACCESS.test(phrase)) return PERMISSIONS;
  if (/\bvisibility\b/.test(phrase)) return VISIBILITY;
  const creates = /\b(?:create|add|new|post|send)\b/.test(phrase);
  const setsVisibility = args.some(({ key, value }) => {
    const kind = /^(?:is |make )?(private|public|visibility)$/.exec(key)?.[1];
    const isPrivate =
      kind === 'visibility'
        ? /^(?:private|secret|default)$/i.test(String(value))
        : value === (kind === 'private');
    return kind !== undefined && !(creates && isPrivate);
  });
  if (setsVisibility) return VISIBILITY;
  const setsRole = args.some(
    ({ key, value, isNested }) =>
      !isNested &&
      (/^(?:permissions?|acl|access level|is admin)$/.test(key) ||
        (key === 'role' && /admin|owner|writer|editor|maintain/i.test(String(value)))),
  );
  return setsRole ? PERMISSIONS : undefined;
}

function judgeHttpCall({ args, words }: Call): Irreversible | undefined {
  const [named] = textsOf(args, /^(?:http )?method$/);
  const isGraphql = words.includes('graphql') || args.some(({ key }) => key === 'mutation');
  const method = named ?? words.find((word) => /^(?:post|put|patch)$/.test(word));
  const takesAddress = args.some(({ key }) => /^(?:url|uri|endpoint|path)$/.test(key));
  if (!isGraphql && !(takesAddress && /^(?:post|put|patch)$/i.test(method ?? ''))) return undefined;
  return judgeRequest('POST', args.map(({ key, value }) => `${key}=${String(value)}`).join(' '));
}
