import { Plus, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { PARAM_TYPES, type Param } from '#shared/tool-definition.ts';
import { Button, IconButton } from '../../../ui/button.tsx';
import { FormGroup } from '../../../ui/form-group.tsx';
import { Input, Textarea } from '../../../ui/input.tsx';
import { Select } from '../../../ui/select.tsx';
import { Checkbox } from '../../../ui/toggles.tsx';
import type { FormProps } from './form-props.ts';
import { HiddenCharacters } from './hidden-characters.tsx';
import { ListInput } from './list-input.tsx';

const NEW_PARAM: Param = { name: '', type: 'STRING', required: true, description: '', testValue: null };
const TYPES = PARAM_TYPES.map((type) => ({ value: type, label: type.toLowerCase() }));

export function ParamsForm({ tool: { params }, edit, readOnly, problemAt }: FormProps) {
  const [added, setAdded] = useState<number>();

  function add() {
    setAdded(params.length);
    edit({ params: [...params, NEW_PARAM] });
  }

  return (
    <FormGroup
      title="Parameters"
      hint={params.length === 0 && 'What the agent passes in. The code reads each by its name.'}
      action={
        !readOnly && (
          <Button size="sm" variant="ghost" icon={Plus} aria-label="Add a parameter" onClick={add}>
            Add
          </Button>
        )
      }
    >
      {params.map((param, index) => {
        const change = (fields: Partial<Param>) =>
          edit({ params: params.with(index, { ...param, ...fields }) });
        const nameProblem = problemAt(`params[${index}].name`);
        const valueProblem = problemAt(`params[${index}].testValue`);
        const enumProblem = problemAt(`params[${index}].enum`);
        const defaultProblem = problemAt(`params[${index}].default`);
        return (
          <fieldset
            key={index}
            aria-label={`Parameter ${index + 1}`}
            className="flex min-w-0 flex-col gap-1.5 rounded-lg border bg-sunken p-2"
          >
            <div className="flex items-center gap-1.5">
              <Input
                mono
                // oxlint-disable-next-line jsx-a11y/no-autofocus -- the row was just asked for
                autoFocus={index === added}
                aria-label="Parameter name"
                aria-invalid={nameProblem !== undefined}
                placeholder="name"
                value={param.name}
                onChange={({ target }) => change({ name: target.value })}
              />
              <Select
                label="Type"
                className="w-24 shrink-0"
                value={param.type}
                onChange={(type) => change({ type })}
                options={TYPES}
                disabled={readOnly}
              />
              {!readOnly && (
                <IconButton
                  size="sm"
                  icon={X}
                  label="Remove the parameter"
                  onClick={() => edit({ params: params.toSpliced(index, 1) })}
                />
              )}
            </div>
            {nameProblem && <p className="text-xs text-danger wrap-anywhere">{nameProblem}</p>}
            <Textarea
              aria-label="Parameter description"
              placeholder="Description, for the model"
              className="min-h-7! py-0.75!"
              value={param.description}
              onChange={({ target }) => change({ description: target.value })}
            />
            <HiddenCharacters text={param.description} />
            <ValueRow label="One of" problem={enumProblem}>
              <ListInput
                mono
                onePerLine
                aria-label="Allowed values"
                aria-invalid={enumProblem !== undefined}
                placeholder="any, or one on each line"
                value={param.enum ?? []}
                onChange={(values) => change({ enum: values.length > 0 ? values : undefined })}
              />
            </ValueRow>
            {(!param.required || param.default !== undefined) && (
              <ValueRow label="Default" problem={defaultProblem}>
                <Textarea
                  mono
                  aria-label="Default value"
                  aria-invalid={defaultProblem !== undefined}
                  placeholder="none"
                  className="max-h-28! min-h-7! min-w-0 py-0.75!"
                  value={param.default ?? ''}
                  onChange={({ target }) => change({ default: target.value || undefined })}
                />
              </ValueRow>
            )}
            <ValueRow label="Test with" problem={valueProblem}>
              <Textarea
                mono
                aria-label="Test value"
                aria-invalid={valueProblem !== undefined}
                placeholder="a value"
                className="max-h-28! min-h-7! min-w-0 py-0.75!"
                value={param.testValue ?? ''}
                onChange={({ target }) => change({ testValue: target.value || null })}
              />
              <div className="shrink-0 pt-1 pr-1">
                <Checkbox
                  label="Required"
                  checked={param.required}
                  onChange={(required) => change({ required })}
                />
              </div>
            </ValueRow>
          </fieldset>
        );
      })}
    </FormGroup>
  );
}

function ValueRow({
  label,
  problem,
  children,
}: {
  label: string;
  problem: string | undefined;
  children: ReactNode;
}) {
  return (
    <>
      <div className="flex items-start gap-2">
        <span aria-hidden className="w-14 shrink-0 pt-1.5 pl-0.5 text-xs whitespace-nowrap text-faint">
          {label}
        </span>
        {children}
      </div>
      {problem && <p className="text-xs text-danger wrap-anywhere">{problem}</p>}
    </>
  );
}
