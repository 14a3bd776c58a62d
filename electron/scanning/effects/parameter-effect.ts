import type { Effect } from '#shared/posture.ts';
import { effectOfClause, riskiest } from './clause-effect.ts';
import type { Clause } from './clauses.ts';
import { readName } from './name-reading.ts';
import { isFreeText, type Parameter } from './parameters.ts';
import { wordsOfName } from './words.ts';

const OUTPUT_FILE =
  /^(?:\w+ )?(?:output|out|save|dest|destination|downloads?|export) (?:\w+ )?(?:path|file|filename|dir|directory|folder)$|^save\b/;
const SELECTS_ACTION = /^(?:action|operation|op|method|http method|command|subcommand)(?: type)?$/;
/** Languages that can change data. A search syntax, such as JQL or PromQL, cannot. */
export const LANGUAGE =
  /\b(?:sql|sqlite|cypher|graphql|sparql|gremlin|aql|t-sql|ddl|dml|mysql|mssql|postgres(?:ql)?|duckdb|clickhouse|bigquery|snowflake)\b/i;
const STATEMENT =
  /^(?:raw )?(?:sql|cypher|graphql|gql|sparql)(?: (?:query|queries|statements?|text|string))?$/;
const PROGRAM =
  /^(?:(?:shell|bash|cli) )?(?:commands?|cmd|command line)$|^(?:\w+ )?script$|^(?:javascript|js)$/;

const FEEDS_A_PROCESS =
  /^(?:send|write|type)s? (?:\w+ ){1,3}(?:to|into) (?:\w+ ){0,3}(?:process|terminal|shell|repl|pane)\b/i;

/** What the parameters let a caller do, whatever the tool is called. Never `read`: they only raise. */
export function effectOfParameters(parameters: Parameter[], namedAsRead: boolean): Effect | undefined {
  const takesUrl = parameters.some(({ name }) => /\b(?:url|endpoint|path)$/.test(name));
  const effects = parameters.flatMap((parameter): (Effect | undefined)[] => {
    const { name, choices, required, description } = parameter;
    if (isOutputFile(parameter)) return ['write'];
    if (/^(?:mark (?:as )?(?:read|seen)|create if \w+|auto fix|fix|overwrite|delete after\b.*)$/.test(name))
      return ['write'];
    // A `mode` is as often a style or a format, so only a choice that deletes counts.
    if (name === 'mode' && !namedAsRead && choices.some((choice) => effectOfChoice(choice) === 'destroy'))
      return ['destroy'];
    if (!SELECTS_ACTION.test(name)) return [];
    const isHttp = takesUrl && name.endsWith('method');
    if (isHttp && /\b(?:POST|PUT|PATCH|HTTP)\b/.test([description, ...choices].join(' '))) return ['write'];
    // An optional `action` on a list of events is a filter.
    return namedAsRead && !required ? [] : choices.map(effectOfChoice);
  });
  return riskiest(effects.filter((effect) => effect !== 'read'));
}

export function isOutputFile({ name, description }: Parameter): boolean {
  return (
    OUTPUT_FILE.test(name) ||
    (/^(?:file ?(?:name|path)|path)$/.test(name) &&
      /\b(?:to save|save (?:the|to|\w+ to))\b/i.test(description))
  );
}

/** A push that can force or delete, or a reset that can be hard. */
export function canDiscard(words: string[], parameters: Parameter[]): boolean {
  if (words.includes('push')) return parameters.some(({ name }) => /^(?:force|delete|mirror)\b/.test(name));
  return (
    words.includes('reset') &&
    parameters.some(({ name, description, choices }) =>
      /\bhard\b/i.test([name, description, ...choices].join(' ')),
    )
  );
}

function effectOfChoice(choice: string): Effect | undefined {
  const { clause } = readName(wordsOfName(choice.slice(0, 64)));
  return clause && clause.kind !== 'noun' ? effectOfClause(clause) : undefined;
}

interface Reading {
  stated: Effect | undefined;
  clauses: Clause[];
  runs: boolean;
}

/** Whether the caller hands it a command, code or a database statement that it then runs. */
export function takesCode(
  { words, description, parameters }: { words: string[]; description: string; parameters: Parameter[] },
  { stated, clauses, runs }: Reading,
): boolean {
  const [opening = ''] = description.split(/\.\s|\n/, 1);
  const about = `${words.join(' ')} ${opening}`;
  const free = parameters.filter((parameter) => !parameter.nested && isFreeText(parameter));
  if (FEEDS_A_PROCESS.test(opening)) return true;
  // A linter or a formatter takes code without running it, and so does a tool that stores it.
  const onlyStudies = !runs && stated === 'read' && clauses.some(({ kind }) => kind === 'compute');
  const onlyStores =
    !runs &&
    stated === 'write' &&
    clauses.some(({ verb }) => verb !== 'send' && verb !== 'start') &&
    free.length > 1;
  if (onlyStudies || onlyStores) return false;
  const searches = words.some((word) => /^(?:search|docs?|documentation)$/.test(word));
  const queries = words.includes('query') || runs || LANGUAGE.test(words.join(' '));
  if (free.length === 0) return queries && !searches && words.includes('query') && LANGUAGE.test(about);
  return free.some(({ name, description: help }) => {
    if (STATEMENT.test(name)) return true;
    if (/^(?:query|queries|statements?|mutation)$/.test(name))
      return (
        !searches &&
        (LANGUAGE.test(help) ||
          (queries && (LANGUAGE.test(about) || /\b(?:a|the) database\W*$/i.test(opening))) ||
          (runs && !stated && help === ''))
      );
    if (PROGRAM.test(name)) return runs || stated !== 'read';
    if (/^(?:\w+ )?code$|^function$/.test(name)) return runs && stated !== 'read';
    return name === 'expression' && /\b(?:javascript|js|python|browser|page|debug\w*)\b/i.test(about + help);
  });
}
