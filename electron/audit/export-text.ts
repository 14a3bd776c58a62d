import Papa from 'papaparse';
import type { AuditRow } from '#shared/audit-entries.ts';
import { cutText } from './abridge.ts';

const COLUMNS =
  `seq ts type agent subject tool outcome decision signal action by approvedBy inherent effective
  summary arguments result note before after durationMs runMs waitedMs origin upstream toolId fingerprint grants reasons
  accesses steps client protocol sessionId requestId conversation callId traceId spanId parentSpanId approvalId
  allowanceId policy effect matchedRules host diff conditions`.split(/\s+/);

/** Without it, Excel reads the file in a local code page. */
const BYTE_ORDER_MARK = '\uFEFF';
/** Excel spills what is past 32,767 characters into the next row, where nothing would guard it. */
const LONGEST_CELL = 32_000;
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\n]/;
/** Where the list separator is `;`, Excel honours only the first cell's quotes, and starts a cell or a row at these. */
const BEFORE_INNER_FORMULA = /[;\t\n](?=[ "]*[=+\-@＝＋－＠])/g;
/** What a spreadsheet would turn into another number or a date: `007`, `1e5`, `3/4`. */
const NUMBER_LIKE = /^(?!(?:0|[1-9]\d{0,10})$)[\d.(][\d\s.,:/%()eE+-]*$/;
const CONTROL = /(?![\t\n])\p{Cc}/gu;

export function csvText(rows: AuditRow[], isFirstPage: boolean): string {
  const lines = rows.map((row) => {
    const fields = new Map<string, unknown>(Object.entries(row));
    return `${Papa.unparse([COLUMNS.map((column) => cellOf(fields.get(column)))], { quotes: true })}\r\n`;
  });
  return (isFirstPage ? `${BYTE_ORDER_MARK}${COLUMNS.join()}\r\n` : '') + lines.join('');
}

function cellOf(value: unknown): string | number | null {
  if (value === undefined || value === null) return null;
  if (typeof value === 'number') return value;
  const text = (typeof value === 'string' ? value : JSON.stringify(value))
    .replaceAll('\r\n', '\n')
    .replace(CONTROL, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .replace(BEFORE_INNER_FORMULA, "$&'");
  return (FORMULA.test(text) || NUMBER_LIKE.test(text) ? "'" : '') + cutText(text, LONGEST_CELL);
}
