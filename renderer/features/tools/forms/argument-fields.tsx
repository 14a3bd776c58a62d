import type { Param } from '#shared/tool-definition.ts';
import { revealHidden } from '#shared/visible-text.ts';
import { Field } from '../../../ui/field.tsx';
import { Textarea } from '../../../ui/input.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { Select } from '../../../ui/select.tsx';
import { readArguments, type ArgumentTexts } from './argument-texts.ts';

const LEFT_OUT = 'left out';
const BOOLEANS = ['true', 'false'];
const EXAMPLES: Partial<Record<Param['type'], string>> = { OBJECT: '{"key": "value"}', ARRAY: '["a", "b"]' };

interface ArgumentFieldsProps {
  params: Param[];
  texts: ArgumentTexts;
  onChange: (name: string, text: string) => void;
}

/** A form drawn from a tool's parameters. */
export function ArgumentFields({ params, texts, onChange }: ArgumentFieldsProps) {
  const { problems } = readArguments(params, texts);
  return params.map(({ name, type, required, description, enum: allowed, default: fallback }, index) => (
    <Field
      key={index}
      label={
        <>
          <SafeText text={name} className="font-mono text-ink" />{' '}
          <span className="font-normal text-faint">
            {type.toLowerCase()}
            {!required &&
              (fallback === undefined ? ', optional' : <SafeText text={`, default ${fallback}`} />)}
          </span>
        </>
      }
      hint={description && <SafeText text={description} />}
      error={problems.has(name) && <SafeText text={`${problems.get(name)}.`} />}
    >
      {allowed || type === 'BOOLEAN' ? (
        <Choice
          values={allowed ?? BOOLEANS}
          text={(type === 'BOOLEAN' ? texts.get(name)?.trim().toLowerCase() : texts.get(name)) ?? ''}
          onChange={(text) => onChange(name, text)}
        />
      ) : (
        <Textarea
          mono
          className="min-h-7! py-0.75!"
          placeholder={EXAMPLES[type]}
          value={texts.get(name) ?? ''}
          onChange={({ target }) => onChange(name, target.value)}
        />
      )}
    </Field>
  ));
}

/** A text that is not among `values` is offered too, since it is what a run would send. */
function Choice({
  values,
  text,
  onChange,
}: {
  values: string[];
  text: string;
  onChange: (text: string) => void;
}) {
  const offered = [...new Set([...values, text, ''])];
  return (
    <Select
      value={String(offered.indexOf(text))}
      onChange={(index) => onChange(offered[Number(index)] ?? '')}
      options={offered.map((value, index) => ({
        value: String(index),
        label: revealHidden(value) || LEFT_OUT,
      }))}
    />
  );
}
