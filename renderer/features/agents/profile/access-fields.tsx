import { X } from 'lucide-react';
import { isAbove, LEVEL_NAMES, LEVELS } from '#shared/levels.ts';
import { IconButton } from '../../../ui/button.tsx';
import { Field } from '../../../ui/field.tsx';
import { FormGroup } from '../../../ui/form-group.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { Select } from '../../../ui/select.tsx';
import { ListInput } from '../../tools/forms/list-input.tsx';
import type { FieldsProps } from './drafts.ts';
import { presetOf, reachOf, STARTS } from './presets.ts';
import type { Problems } from './problems.ts';

const CAPS = LEVELS.map((level) => ({ value: level, label: `Up to ${level} ${LEVEL_NAMES[level]}` }));

export function AccessFields({ profile, onEdit, problems }: FieldsProps & { problems: Problems }) {
  const { tools, except, scopes, maxRisk, aboveCap } = profile;
  return (
    <FormGroup title="Access">
      <Field label="Preset">
        <Select
          value={presetOf(profile) ?? 'by-hand'}
          options={STARTS}
          onChange={(start) => onEdit(reachOf(start))}
        />
      </Field>
      <Field
        label="Tools"
        hint="Patterns such as github/get_*, or select tools in the list."
        error={problems.tools}
      >
        <ListInput mono placeholder="None" value={tools} onChange={(list) => onEdit({ tools: list })} />
      </Field>
      <Field label="Except" error={problems.except}>
        <ListInput mono placeholder="None" value={except} onChange={(list) => onEdit({ except: list })} />
      </Field>
      <Field label="Scopes" hint="A source and an effect, such as github:read." error={problems.scopes}>
        <ListInput
          mono
          placeholder={scopes ? 'None: no tool is available' : 'Any'}
          value={scopes ?? []}
          onChange={(list) => onEdit({ scopes: list.length > 0 ? list : null })}
        />
      </Field>
      <Field
        label="Risk cap"
        hint={
          isAbove(maxRisk, 'L4') ? (
            <span className="text-warn">
              This also allows local tools that delete data or run code, and every L5 tool of a server.
            </span>
          ) : (
            'The highest risk level that it may use, even with approval. A server’s L5 tool in Auto mode counts as L4, unless it has a floor override.'
          )
        }
      >
        <Select value={maxRisk} options={CAPS} onChange={(level) => onEdit({ maxRisk: level })} />
      </Field>
      {aboveCap.length > 0 && (
        <div>
          <p className="text-xs font-medium text-soft">Allowed above the cap until the tool changes</p>
          <ul className="mt-1">
            {aboveCap.map((entry) => (
              <li key={`${entry.tool} ${entry.fingerprint}`} className="flex items-center gap-2 text-xs">
                <SafeText text={entry.tool} className="truncate font-mono" />
                <span className="mr-auto text-faint">{entry.level}</span>
                <IconButton
                  size="sm"
                  icon={X}
                  label={`Put ${entry.tool} back under the cap`}
                  onClick={() => onEdit({ aboveCap: aboveCap.filter((other) => other !== entry) })}
                />
              </li>
            ))}
          </ul>
        </div>
      )}
    </FormGroup>
  );
}
