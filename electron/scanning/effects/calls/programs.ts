import { wordSet } from '../words.ts';
import { UNKNOWN } from './git.ts';
import { judgeRequest } from './http.ts';
import {
  local,
  PAYMENT,
  PERMISSIONS,
  PUBLISHING,
  PULL_REQUEST_MERGE,
  remote,
  REMOTE_DELETE,
  VISIBILITY,
  type Irreversible,
} from './irreversible.ts';
import { judgeSql } from './sql.ts';

const DELETES_FILES = wordSet('rm rmdir unlink shred rimraf del erase rd remove-item');
const PACKAGE_TOOLS = wordSet(`npm pnpm yarn bun deno jsr lerna changeset cargo poetry uv hatch flit pdm twine
  gem dotnet nuget mvn mvnw gradle gradlew vsce ovsx mix dart flutter pod docker podman helm`);
const SERVICE_TOOLS =
  wordSet(`gh glab hub tea aws gcloud gsutil bq az kubectl oc helm terraform tofu pulumi cdk
  docker podman heroku fly flyctl vercel netlify wrangler firebase supabase doctl rclone stripe vault`);
const DATABASE_TOOLS = wordSet(
  'psql mysql mariadb sqlite3 duckdb sqlcmd mongosh redis-cli clickhouse-client',
);
/** What follows these is prose, and no subcommand. */
const TAKES_PROSE = /^(?:-[btm]|--(?:body|title|message|description|notes|search|label))$/;

export function isKnownProgram(program: string): boolean {
  return (
    [DELETES_FILES, PACKAGE_TOOLS, SERVICE_TOOLS, DATABASE_TOOLS].some((set) => set.has(program)) ||
    /^(?:git|curl|wget|rsync|find|chmod|chown|dropdb|semantic-release)$/.test(program)
  );
}

/** Any program but git and the shells. `input` is what the command line may feed it. */
export function judgeProgram(program: string, words: string[], input: string): Irreversible | undefined {
  if (DELETES_FILES.has(program) || (program === 'find' && words.includes('-delete')))
    return local('a delete of files');
  if (/^(?:chmod|chown|chgrp|setfacl)$/.test(program)) return local(PERMISSIONS.what);
  if (program === 'dropdb') return REMOTE_DELETE;
  if (program === 'semantic-release') return PUBLISHING;
  if (program === 'rsync' && words.some((word) => word.startsWith('--del')))
    return words.some((word) => word.includes(':')) ? REMOTE_DELETE : local('a delete of files');
  if (DATABASE_TOOLS.has(program))
    return judgeSql([...words, input].join('\n'), /^(?:sqlite3|duckdb)$/.test(program));
  if (/^(?:curl|wget|https?|xh)$/.test(program) || (/^(?:gh|glab)$/.test(program) && words[0] === 'api'))
    return judgeRequest(methodOf(words), [...words, input].join(' '));
  const names = words.filter((word, at) => !word.startsWith('-') && !TAKES_PROSE.test(words[at - 1] ?? ''));
  return (
    (PACKAGE_TOOLS.has(program) ? judgePackageTool(names, words) : undefined) ??
    (SERVICE_TOOLS.has(program) ? judgeServiceTool(program, names, words) : undefined)
  );
}

function methodOf(words: string[]): string {
  const line = ` ${words.join(' ')} `;
  const named = [...line.matchAll(/ (?:-[a-zA-Z]{0,8}X ?|--(?:request|method)[ =])(\S+)/g)].at(-1)?.[1];
  const hasBody =
    / (?:-[a-zA-Z]{0,8}[dFT]|-f \S+=|--(?:data|json|form|field|raw-field|input|upload|post))/.test(line);
  return named ?? / (DELETE|PUT|POST|PATCH) /.exec(line)?.[1] ?? (hasBody ? 'POST' : 'GET');
}

function judgePackageTool(names: string[], words: string[]): Irreversible | undefined {
  const [first = ''] = names;
  if (/^(?:install|i|add|test|view|info|search)$/.test(first) && !names.includes('deploy')) return undefined;
  if (first.includes(UNKNOWN)) return remote('a command that may publish a package');
  if (names.some((name) => /^(?:unpublish|yank|deprecate)$/.test(name))) return REMOTE_DELETE;
  if (/^(?:owner|access|token|team)$/.test(first) && !/^(?:ls|list|get)$/.test(names[1] ?? ''))
    return PERMISSIONS;
  const publishes =
    words.includes('--push') ||
    names.some((name) => /^(?:(?:hex\.|:)?pub(?:l|li|lis|lish)|upload|push|deploy)$/.test(name));
  return publishes && words.at(-1) !== '--dry-run' ? PUBLISHING : undefined;
}

function judgeServiceTool(program: string, names: string[], words: string[]): Irreversible | undefined {
  const has = (pattern: RegExp) => names.some((name) => pattern.test(name));
  if (names.slice(0, 2).some((name) => name.includes(UNKNOWN)))
    return remote(`an unknown ${program} command`);
  if (has(/^(?:pr|mr|pulls?)$/) && (has(/^(?:merge|accept)$/) || words.includes('--auto-merge')))
    return PULL_REQUEST_MERGE;
  const deletes =
    has(/^(?:\w+:)?(?:delete|destroy|terminate|purge|prune|uninstall|remove|rm|rmi|rb)(?:-[\w-]+)?$/) ||
    words.some((word) => /^--?(?:delete|destroy|prune)\b/.test(word));
  if (deletes) return REMOTE_DELETE;
  if (words.some((word) => /^--(?:visibility|public)\b/.test(word)) && has(/^(?:edit|create|update)$/))
    return VISIBILITY;
  if (has(/^(?:list|ls|view|show|get|describe|retrieve|status|logs)(?:-[\w-]+)?$/)) return undefined;
  if (has(/^(?:iam|role|acl|secret|(?:deploy|ssh)-key|\w*rolebinding)$|-(?:policy|acl|permission)\b/))
    return PERMISSIONS;
  if (program === 'stripe' && has(/^(?:charges|payment_intents|payouts|refunds|transfers|pay)$/))
    return PAYMENT;
  return words.includes('--force') ? remote('a forced change') : undefined;
}
