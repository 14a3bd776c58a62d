import { wordSet } from '../words.ts';
import { PERMISSIONS, type Irreversible } from './irreversible.ts';

/** Where dialects disagree on the end of a string or a comment, a second statement could hide. */
const AMBIGUOUS = /\\|\$\w*\$|\/\*[!M+]|\bq'|'''(?!')[^]*'''|"""|\r(?!\n)/i;
const STRING_OR_COMMENT = /'[^']*'|"[^"]*"|`[^`]*`|--[ \t][^\n]*|\/\*[^*/]*\*\//g;
const CHANGES =
  /\b(?:insert|update|delete|merge|into|drop|alter|create|truncate|grant|revoke|call|exec|execute|copy|attach|detach|pragma|vacuum|analy[sz]e|lock|commit|rollback|begin|declare|set|use|kill|shutdown|waitfor|dbcc|backup|restore|deny|reconfigure|disable|enable|nextval|next value|for (?:key )?share)\b|:=/;
/** Any function can have a side effect, so only these count. The first are keywords that a bracket may follow. */
const BEFORE_A_BRACKET =
  wordSet(`select from where and or not in exists any all some as on using join lateral over
  filter within group by having when then else case between like ilike is distinct union intersect except values
  limit offset top materialized array row rollup cube sets grouping explain
  count sum avg min max total median mode stddev stddev_pop stddev_samp variance var_pop var_samp corr bool_and
  bool_or array_agg string_agg group_concat listagg json_agg jsonb_agg json_group_array percentile_cont
  percentile_disc row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
  coalesce nullif ifnull isnull nvl if iif greatest least cast try_cast convert typeof decimal numeric varchar char
  abs round floor ceil ceiling trunc mod power pow sqrt exp ln log sign random rand
  length len char_length octet_length lower upper initcap trim ltrim rtrim btrim substr substring left right replace
  concat concat_ws position strpos instr split_part lpad rpad reverse format printf hex md5 regexp_replace
  regexp_match regexp_matches regexp_like starts_with
  now date time datetime timestamp julianday strftime unixepoch extract date_trunc date_part date_format date_add
  date_sub dateadd datediff age year month day hour minute week to_char to_date to_timestamp curdate getdate
  json_extract json_each json_object json_array json_array_length json_build_object jsonb_build_object to_json
  to_jsonb row_to_json jsonb_array_elements jsonb_array_length unnest array_length cardinality generate_series
  version sqlite_version database current_database current_schema pg_size_pretty pg_relation_size
  pg_total_relation_size pg_database_size pragma_table_info`);

/** One statement that only reads, whichever dialect it is in. */
export function isPlainSelect(sql: string): boolean {
  if (AMBIGUOUS.test(sql)) return false;
  const bare = sql
    .replace(STRING_OR_COMMENT, (piece) => (/^[-/]/.test(piece) ? ' ' : ' ? '))
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/ ?; ?$/, '');
  if (!/^[ (]*(?:select|with|explain|show|describe)\b/.test(bare)) return false;
  if (/[;'"`#]|--|\/[*/]|\[[^[\]]*\?/.test(bare) || CHANGES.test(bare.replace(/(?<=\b\d+)(?=[a-z])/g, ' ')))
    return false;
  return bare
    .split('(')
    .slice(0, -1)
    .every((before) => {
      const name = /[^ ,=<>+*/|%)-]*$/.exec(before.trimEnd().slice(-80))?.[0] ?? '';
      return name === '' || BEFORE_A_BRACKET.has(name.replace(/^.*::/, ''));
    });
}

/** Strings are passed over, unless it is unclear where they end or they may be run. */
export function judgeSql(sql: string, isLocal: boolean): Irreversible | undefined {
  const isUnclear =
    AMBIGUOUS.test(sql) || /#|--\S|\[|\/\*|\b(?:do|exec|execute|prepare|dblink\w*)\b/i.test(sql);
  const text = isUnclear ? sql : sql.replace(STRING_OR_COMMENT, ' ');
  if (/\b(?:grant|revoke|owner\s+to|(?:create|alter|drop)\s+(?:role|user|policy|login))\b/i.test(text))
    return PERMISSIONS;
  return /\b(?:drop|truncate(?!\s*\()|delete(?<!\bon\s{1,8}delete)|flush(?:all|db))\b/i.test(text)
    ? { what: 'a delete in a database', isLocal }
    : undefined;
}
