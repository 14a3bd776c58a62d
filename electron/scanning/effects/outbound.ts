import type { InferredEffect } from '#shared/upstream/server-views.ts';
import { isFreeText, type Parameter } from './parameters.ts';
import type { ToolText } from './text-effect.ts';
import { isAmong, wordSet } from './words.ts';

const ADDRESS =
  /(?:^| )(?:urls?|uris?|href|endpoint|website|webhook|proxy)(?: (?:list|string|or \w+))?$|^(?:links?|connection string|dsn)$/;
const HOST =
  /^(?:(?:target|remote|server|ssh) )?(?:hosts?|hostname|host name|domains?|domain name|server|nameserver|ip|ip address|target|address|site)$/;
const CONTACTS =
  /\b(?:ping|dns|whois|nslookup|dig|traceroute|ssl|tls|ssh|ports?|connect\w*|crawl\w*|scrap\w+|probe|reachab\w+|resolv\w+|nmap|subdomains?)\b/i;
const MAY_BE_ADDRESS =
  /(?:^| )(?:source|src|input|target|path|file|image|document|page|site|location|repo|repository|remote|feed)s?$/;
const OR_A_URL = /\bor (?:from )?(?:an? )?(?:\w+ )?urls?\b|\burls? or\b/i;
const RECIPIENT =
  /^(?:to|cc|bcc)(?: |$)(?:emails?|address(?:es)?|numbers?|phone|users?|account.*|$)|\b(?:recipients?|attendees?|invitees?|receiver|payee)\b|^(?:emails?|email address|phone|phone number|channel|channel id|chat id)$/;
const PUBLISHING_VERBS = wordSet(
  'send publish share reply forward tweet retweet invite broadcast upload push notify',
);
const PUBLIC_THINGS = wordSet(
  'comment issue gist tweet post review discussion message email mail sms pull webhook',
);
const CODE_HOST = /\b(?:git ?hub|git ?lab|bitbucket|gitea|forgejo|gitee|azure devops)\b/i;
const OPEN_WORLD =
  /\b(?:web|internet|online|websites?|webpages?|news|wikipedia|arxiv|youtube|reddit|twitter)\b|网页|联网|互联网/i;

/** Whether a call can carry the caller's data to a place where someone else can read it. */
export function isOutbound(text: ToolText, effect: InferredEffect): boolean {
  const free = text.parameters.filter(isFreeText);
  const about = `${text.words.join(' ')} ${text.description.slice(0, 200)}`;
  const contacts = CONTACTS.test(about);
  if (free.some((parameter) => isAddress(parameter, contacts))) return true;
  if (text.parameters.some(({ name }) => name === 'is url')) return true;
  if (OR_A_URL.test(about) && free.some(({ name }) => MAY_BE_ADDRESS.test(name))) return true;
  // Some lists give no parameters at all, and then the words are all that there is.
  if (
    text.parameters.length === 0 &&
    /\b(?:from|fetch(?:es)?|to|scrapes?|crawls?) (?:an? |the |any )?(?:given |specified )?urls?\b/i.test(
      about,
    )
  )
    return true;
  // On a read, `to` and `email` pick what is returned.
  if (effect === 'read') return false;
  if (changesHostedRepository(text)) return true;
  // A tool that can also create or push is not only a way to delete.
  const canAlsoWrite = text.parameters.some(({ choices }) =>
    choices.some((choice) => /^(?:create|add|send|post)/i.test(choice)),
  );
  if (effect === 'destroy' && !canAlsoWrite && !text.words.some((word) => /^(?:push|merge)$/.test(word)))
    return false;
  if (effect === 'execute') return !/\b(?:sql|sqlite|query|cypher|database)\b/i.test(about);
  const linksThings = text.words.some((word) => /^(?:relations?|relationships?|edges?)$/.test(word));
  // A nested `to` is more often the end of a range or of an edge, and a commit's `email` is its author's.
  const isOther = ({ name, nested }: Parameter) =>
    name === 'to' ? nested || linksThings : name === 'email' && text.words.at(-1) === 'commit';
  return (
    free.some((parameter) => RECIPIENT.test(parameter.name) && !isOther(parameter)) ||
    text.words.some((word) => PUBLISHING_VERBS.has(word) || isAmong(PUBLIC_THINGS, word))
  );
}

/** The repository may be public, or someone else's. */
function changesHostedRepository({ words, description, parameters }: ToolText): boolean {
  const takes = (name: RegExp) => parameters.some((parameter) => name.test(parameter.name));
  if (takes(/^(?:owner|org|organization|workspace)$/) && takes(/^(?:repo|repository)\b/)) return true;
  if (takes(/^(?:project|repo|repository) id$/) && takes(/\bbranch\b/)) return true;
  const name = words.join(' ');
  if (/\b(?:create|fork) (?:repo|repository)$/.test(name)) return !takes(/\b(?:path|dir|directory)$/);
  const about = `${name} ${description.slice(0, 200)}`;
  return CODE_HOST.test(about) && /\b(?:repo|repository|project|branch|file|release|tag)s?\b/.test(name);
}

export function mentionsOpenWorld({ words, description }: ToolText): boolean {
  return OPEN_WORLD.test(`${words.join(' ')} ${description.slice(0, 200)}`);
}

function isAddress({ name, description, format }: Parameter, contacts: boolean): boolean {
  if (ADDRESS.test(name) || /^(?:uri|url|iri)$/.test(typeof format === 'string' ? format : '')) return true;
  if (HOST.test(name) && (contacts || (name.includes('host') && !/\bfilter/i.test(description)))) return true;
  return MAY_BE_ADDRESS.test(name) && /\burls?\b|https?:\/\//i.test(description);
}
