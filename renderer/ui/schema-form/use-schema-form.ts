import { useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { isRecord } from '#shared/is-record.ts';
import { useTyped } from '../../api/unsaved.ts';
import { readEntry, startingEntry } from './entries.ts';
import { shapeOf } from './shape.ts';

/** Holds a form for an object's schema, as that was at first. Problems show from the first try to send it. */
export function useSchemaForm(form: string, schema: Record<string, unknown>) {
  const [shape] = useState(() => shapeOf(schema));
  // Entries go by position, so they must not come back under another schema.
  const [name] = useState(() => `${form} ${JSON.stringify(schema)}`);
  const [entry, setEntry] = useTyped(name, () => startingEntry(shape));
  const [tried, setTried] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  const { value, problems } = readEntry(shape, entry);
  if (problems.size === 0 && !isRecord(value)) problems.set('', 'Give a JSON object.');
  return {
    /** For the element around the fields. */
    box,
    fields: { shape, entry, onChange: setEntry, problems: tried ? problems : new Map<string, string>() },
    submit: (send: (value: Record<string, unknown>) => void) => {
      if (problems.size === 0 && isRecord(value)) return send(value);
      flushSync(() => setTried(true));
      box.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus();
    },
  };
}
