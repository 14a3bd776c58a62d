import { clsx } from 'clsx';
import { Plus, X } from 'lucide-react';
import type { TelemetrySettings } from '#shared/settings/telemetry-settings.ts';
import { hrefOf } from '../../app/navigation.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Input } from '../../ui/input.tsx';

type Headers = TelemetrySettings['headers'];

interface HeaderRowsProps {
  headers: Headers;
  problem: string | undefined;
  onChange: (headers: Headers) => void;
}

export function HeaderRows({ headers, problem, onChange }: HeaderRowsProps) {
  return (
    <div role="group" aria-label="Headers" className="flex flex-col gap-1.5">
      <div className="flex items-center justify-between">
        <span className="text-xs font-medium text-soft">Headers</span>
        <Button size="sm" icon={Plus} onClick={() => onChange([...headers, { name: '', value: '' }])}>
          Add a header
        </Button>
      </div>
      {headers.map((header, index) => (
        <div key={index} className="grid grid-cols-[2fr_3fr_auto] gap-2">
          <Input
            mono
            aria-label={`Name of header ${index + 1}`}
            placeholder="Authorization"
            value={header.name}
            onChange={({ target }) => onChange(headers.with(index, { ...header, name: target.value }))}
          />
          <Input
            mono
            aria-label={`Value of header ${index + 1}`}
            placeholder="Bearer ${OTLP_KEY}"
            value={header.value}
            onChange={({ target }) => onChange(headers.with(index, { ...header, value: target.value }))}
          />
          <IconButton
            icon={X}
            label={`Remove header ${index + 1}`}
            onClick={() => onChange(headers.toSpliced(index, 1))}
          />
        </div>
      ))}
      <p className={clsx('text-xs', problem ? 'text-danger' : 'text-faint')}>
        {problem ?? 'A value names a secret, and never holds the key itself'}. Store keys in{' '}
        <a className="link" href={hrefOf('settings', 'secrets')}>
          Secrets
        </a>
        .
      </p>
    </div>
  );
}
