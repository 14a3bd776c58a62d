import { useState } from 'react';
import { Field } from '../../../ui/field.tsx';
import { Input } from '../../../ui/input.tsx';
import { Select } from '../../../ui/select.tsx';

const MINUTE = 60_000;
const CHOICES = [
  { value: 'never', label: 'Never', hours: null },
  { value: 'hour', label: 'In an hour', hours: 1 },
  { value: 'day', label: 'In a day', hours: 24 },
  { value: 'week', label: 'In a week', hours: 7 * 24 },
  { value: 'date', label: 'On a date', hours: 30 * 24 },
];

interface ExpiryFieldProps {
  /** NaN while the date is half typed. */
  value: number | null;
  error: string | undefined;
  onChange: (value: number | null) => void;
}

export function ExpiryField({ value, error, onChange }: ExpiryFieldProps) {
  const [typed, setTyped] = useState('');
  function choose(picked: string) {
    const hours = CHOICES.find((choice) => choice.value === picked)?.hours;
    onChange(hours ? Date.now() + hours * 60 * MINUTE : null);
  }
  return (
    <>
      <Field label="Expires">
        <Select value={value === null ? 'never' : 'date'} options={CHOICES} onChange={choose} />
      </Field>
      {value !== null && (
        <Field label="Expiry date" error={error}>
          <Input
            type="datetime-local"
            value={Object.is(Date.parse(typed), value) ? typed : localTimeOf(value)}
            onChange={({ target }) => {
              setTyped(target.value);
              onChange(Date.parse(target.value));
            }}
          />
        </Field>
      )}
    </>
  );
}

function localTimeOf(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * MINUTE);
  return Number.isNaN(shifted.getTime()) ? '' : shifted.toISOString().slice(0, 16);
}
