import { useState } from 'react';
import { Textarea } from '../../../ui/input.tsx';

interface ListInputProps {
  value: string[];
  onChange: (value: string[]) => void;
  placeholder: string;
  /** For host names, which hold no space and have no letter case. */
  hosts?: boolean;
  /** For values that may hold a comma. */
  onePerLine?: boolean;
  mono?: boolean;
  'aria-label'?: string;
  'aria-invalid'?: boolean;
}

/** A list typed with commas or line breaks. Each keystroke counts, so there is no entry left to confirm. */
export function ListInput({ value, onChange, hosts, onePerLine, ...rest }: ListInputProps) {
  const [typed, setTyped] = useState('');
  const entriesOf = (text: string) =>
    (hosts ? text.toLowerCase().split(/[\s,;]/) : text.split(onePerLine ? '\n' : /[\n,]/))
      .map((entry) => entry.trim())
      .filter(Boolean);
  const current = entriesOf(typed).join('\n') === value.join('\n');
  return (
    <Textarea
      rows={1}
      className="min-h-7! py-0.75!"
      value={current ? typed : value.join(onePerLine ? '\n' : ', ')}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(entriesOf(target.value));
      }}
      {...rest}
    />
  );
}
