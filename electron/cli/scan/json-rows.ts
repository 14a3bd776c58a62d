import { createParser } from 'eventsource-parser';
import { isRecord } from '#shared/is-record.ts';
import { readJsonc } from '#shared/jsonc.ts';
import { UserError } from '../../base/user-error.ts';

const MOST_ROWS = 200_000;
const EVENT_STREAM = /^\s*(?:event|data|id|retry)?:/;

export interface JsonRow {
  value: unknown;
  /** For messages, such as `tools.jsonl, line 3`. */
  place: string;
}

/** A failed export leaves an empty file, which must not pass a check. */
export function refuseBlank(text: string, fileName: string): void {
  if (text.trim() === '') throw new UserError(`${fileName}: is empty, so there is nothing to check.`);
}

/** The values of a JSON Lines file, the one value of a JSON file, or the answers in a saved event stream. */
export function readJsonRows(text: string, fileName: string, otherWay = ''): JsonRow[] {
  if (/^\s*HTTP\/\d/.test(text))
    throw new UserError(`${fileName}: starts with HTTP headers. Save the body alone${otherWay}.`);
  if (EVENT_STREAM.test(text)) return answersIn(text, fileName, otherWay);
  const rows: JsonRow[] = [];
  for (const [at, line] of text.split(/\r\n?|\n/).entries()) {
    // Trimming also takes away the BOMs of files that were joined.
    const content = line.trim().replace(/,$/, '');
    if (content === '') continue;
    const place = `${fileName}, line ${at + 1}`;
    if (rows.length === MOST_ROWS) throw pastTheLimit(place);
    const json = readJsonc(content);
    if (json.ok) {
      if (json.value !== undefined) rows.push({ value: json.value, place });
      continue;
    }
    if (rows.length === 0) {
      const whole = readJsonc(text);
      if (whole.ok) return whole.value === undefined ? [] : [{ value: whole.value, place: fileName }];
      if (/[{[]$/.test(content)) throw new UserError(`${fileName}: ${whole.problem}`);
    }
    throw new UserError(
      `${place}: ${json.problem.replace('line 1, ', '')}. Put one whole JSON value on each line${otherWay}.`,
    );
  }
  return rows;
}

/** A row's value without its JSON-RPC envelope, if it has one. `notAnError` ends the message for a saved error. */
export function resultIn({ value, place }: JsonRow, notAnError: string): unknown {
  if (!isRecord(value)) return value;
  if ('jsonrpc' in value && isRecord(value.error))
    throw new UserError(`${place}: is the server's error, ${notAnError}`);
  return isRecord(value.result) ? value.result : value;
}

/** What `curl` saves from most servers. Log lines and progress may come before the answer. */
function answersIn(stream: string, fileName: string, otherWay: string): JsonRow[] {
  const advice = `Save the server's whole reply${otherWay}.`;
  const rows: JsonRow[] = [];
  let events = 0;
  const parser = createParser({
    onEvent({ event = 'message', data }) {
      const place = `${fileName}, event ${++events}`;
      if (events > MOST_ROWS) throw pastTheLimit(place);
      if (event !== 'message') return;
      const json = readJsonc(data);
      if (!json.ok) throw new UserError(`${place}: ${json.problem}. ${advice}`);
      for (const value of [json.value ?? []].flat())
        if (!(isRecord(value) && 'method' in value)) rows.push({ value, place });
    },
  });
  // An editor may have trimmed the blank line that ends the last event.
  parser.feed(`${stream.trim()}\n\n`);
  if (rows.length === 0)
    throw new UserError(`${fileName}: is an event stream with no answer in it. ${advice}`);
  return rows;
}

function pastTheLimit(place: string): UserError {
  return new UserError(`${place}: is past the limit of 200,000 rows. Split the file.`);
}
