import { Plus, X } from 'lucide-react';
import { Button, IconButton } from '../../../ui/button.tsx';
import { Input } from '../../../ui/input.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { SegmentedControl } from '../../../ui/segmented-control.tsx';
import { isSecret, type SettingRow } from './launch-draft.ts';

const KINDS = [
  { value: 'secret', label: 'Secret' },
  { value: 'setting', label: 'Setting' },
] as const;

/** A mask or a reference gives nothing away, and must be readable to be kept. */
const STANDS_FOR_A_VALUE = /^\[secret:|^(?:\w+ )?\$\{\w*\}?$/;

export function SecretOrSetting({
  name,
  secret,
  onChange,
}: {
  name: string;
  secret: boolean;
  onChange: (secret: boolean) => void;
}) {
  return (
    <SegmentedControl
      label={`What ${name} is`}
      value={secret ? 'secret' : 'setting'}
      onChange={(kind) => onChange(kind === 'secret')}
      options={KINDS}
    />
  );
}

interface SettingRowsProps {
  noun: 'variable' | 'header';
  rows: SettingRow[];
  onChange: (rows: SettingRow[]) => void;
  problem: string | undefined;
}

export function SettingRows({ noun, rows, onChange, problem }: SettingRowsProps) {
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 text-xs font-medium text-soft capitalize">{noun}s</legend>
      {rows.map((row, index) => {
        const edit = (change: Partial<SettingRow>) => onChange(rows.with(index, { ...row, ...change }));
        const called = `${noun} ${index + 1}`;
        return (
          <div key={index} className="grid grid-cols-[2fr_3fr_auto_auto] gap-1.5">
            <Input
              mono
              // oxlint-disable-next-line jsx-a11y/no-autofocus -- the row was added by a press just now
              autoFocus={row.name === '' && row.value === ''}
              aria-label={`Name of ${called}`}
              placeholder={noun === 'header' ? 'Authorization' : 'NAME'}
              value={row.name}
              onChange={({ target }) => edit({ name: target.value })}
            />
            <Input
              mono
              type={isSecret(row) && !STANDS_FOR_A_VALUE.test(row.value) ? 'password' : 'text'}
              aria-label={`Value of ${called}`}
              placeholder="A value, or ${NAME} from the vault"
              value={row.value}
              onChange={({ target }) => edit({ value: target.value })}
            />
            <SecretOrSetting
              name={row.name || called}
              secret={isSecret(row)}
              onChange={(secret) => edit({ secret })}
            />
            <IconButton
              icon={X}
              label={`Remove ${called}`}
              onClick={() => onChange(rows.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <div className="flex items-center gap-2.5">
        <Button
          size="sm"
          icon={Plus}
          onClick={() => onChange([...rows, { name: '', value: '', secret: null }])}
        >
          Add a {noun}
        </Button>
        <p className="text-xs text-faint">
          {problem ? (
            <SafeText text={problem} className="text-danger" />
          ) : (
            rows.length > 0 && 'A secret is masked everywhere, including in results.'
          )}
        </p>
      </div>
    </fieldset>
  );
}
