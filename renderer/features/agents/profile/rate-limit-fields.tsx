import { Plus, X } from 'lucide-react';
import type { AgentProfile } from '#shared/agent-profile.ts';
import { Button, IconButton } from '../../../ui/button.tsx';
import { Field } from '../../../ui/field.tsx';
import { FormGroup } from '../../../ui/form-group.tsx';
import { Input } from '../../../ui/input.tsx';
import { NumberInput } from '../../../ui/number-input.tsx';
import type { FieldsProps } from './drafts.ts';
import type { Problems } from './problems.ts';

function takeFocus(input: HTMLInputElement | null): void {
  input?.focus();
}

export function RateLimitFields({ profile, onEdit, problems }: FieldsProps & { problems: Problems }) {
  const setRates = (toolRates: AgentProfile['toolRates']) => onEdit({ toolRates });
  const rates = profile.toolRates;
  return (
    <FormGroup
      title="Rate limits"
      action={
        <Button
          variant="ghost"
          size="sm"
          icon={Plus}
          onClick={() => setRates([...rates, { tools: '', perMinute: 10 }])}
        >
          Add a tool limit
        </Button>
      }
    >
      <div className="grid grid-cols-2 gap-3">
        <Field label="Calls per minute" error={problems.ratePerMinute}>
          <NumberInput
            value={profile.ratePerMinute}
            onChange={(ratePerMinute) => onEdit({ ratePerMinute })}
          />
        </Field>
        <Field label="Concurrent calls" error={problems.maxConcurrent}>
          <NumberInput
            value={profile.maxConcurrent}
            onChange={(maxConcurrent) => onEdit({ maxConcurrent })}
          />
        </Field>
      </div>
      {rates.map((rate, index) => (
        <div key={index} className="flex items-center gap-1.5">
          <Input
            mono
            ref={rate.tools === '' ? takeFocus : undefined}
            aria-label={`Tool limit ${index + 1}`}
            placeholder="github/create_*"
            value={rate.tools}
            onChange={({ target }) => setRates(rates.with(index, { ...rate, tools: target.value.trim() }))}
          />
          <NumberInput
            aria-label={`Rate of tool limit ${index + 1}`}
            className="w-12! shrink-0"
            value={rate.perMinute}
            onChange={(perMinute) => setRates(rates.with(index, { ...rate, perMinute }))}
          />
          <span className="shrink-0 text-xs text-faint">per minute</span>
          <IconButton
            size="sm"
            icon={X}
            label={`Remove tool limit ${index + 1}`}
            onClick={() => setRates(rates.toSpliced(index, 1))}
          />
        </div>
      ))}
      {problems.toolRates && rates.every(({ tools }) => tools !== '') && (
        <p className="text-xs text-danger">{problems.toolRates}</p>
      )}
    </FormGroup>
  );
}
