import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '#shared/is-record.ts';
import type { Delivery, OutputFilter } from '../../gate/output/filter.ts';
import { DATA_NOTICE } from '../../gate/output/notices.ts';
import type { ToolEvent, Verdict } from './protocol.ts';

const TYPE_NAME = /^[a-z_]{1,24}$/;
const MEDIA = /^(?:data:[^,]{0,100},)?[A-Za-z\d+/]{1000,}={0,2}$/;

/** Masks and scans what a client's own tool returned. `text` is for the log. */
export function filterResult(
  filter: OutputFilter,
  delivery: Delivery,
  { output, hasFailed }: ToolEvent,
): { text: string; verdict: Verdict } {
  const texts: string[] = [];
  mapTexts(output, (text) => texts.push(text));
  const { said, isFlagged } = filter.filter(
    { ...delivery, isAnswer: hasFailed !== true },
    { texts },
    (masked) => ({ said: masked.texts, isFlagged: false }),
    (told) => ({ ...told, isFlagged: true }),
  );
  const [text, next] = [said.filter(Boolean).join('\n'), said.values()];
  const masked = isDeepStrictEqual(said, texts)
    ? undefined
    : { output: mapTexts(output, () => next.next().value), text };
  if (!masked && !isFlagged) return { text, verdict: { type: 'pass' } };
  return { text, verdict: { type: 'result', masked, notice: isFlagged ? DATA_NOTICE : undefined } };
}

/** The client takes a changed result only in the shape that it had. */
function mapTexts(value: unknown, map: (text: string) => unknown, key = ''): unknown {
  if (typeof value === 'string')
    return key !== '' && (key === 'type' ? TYPE_NAME : MEDIA).test(value) ? value : map(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, map));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [
      name,
      mapTexts(field, map, /^(?:type|base64|data|blob|image_url)$/.test(name) ? name : ''),
    ]),
  );
}
