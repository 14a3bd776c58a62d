import { useState } from 'react';
import { Input } from './input.tsx';

interface NumberInputProps {
  /** NaN while what is typed is no number. */
  value: number;
  onChange: (value: number) => void;
  'aria-label'?: string;
  className?: string;
}

/** Thousands may be set apart, as the window's own messages have them. "1,5" is refused, and not read as 15. */
function numberOf(text: string): number {
  const isNumber = /^(?:\d+|[1-9]\d{0,2}(?:[,\s]\d{3})+)(?:\.\d{0,2})?$/.test(text.trim());
  return isNumber ? Number(text.replaceAll(/[,\s]/g, '')) : NaN;
}

export function NumberInput({ value, onChange, ...rest }: NumberInputProps) {
  const [typed, setTyped] = useState<string>();
  const shown = Number.isNaN(value) ? '' : String(value);
  return (
    <Input
      inputMode="numeric"
      value={typed !== undefined && Object.is(numberOf(typed), value) ? typed : shown}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(numberOf(target.value));
      }}
      {...rest}
    />
  );
}
