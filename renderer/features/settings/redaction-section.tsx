import type { SettingValues } from '#shared/settings/settings.ts';
import { Field } from '../../ui/field.tsx';
import { Textarea } from '../../ui/input.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { SectionForm } from './section-form.tsx';

type Redaction = SettingValues['redaction'];

const LISTS = [
  {
    list: 'fields',
    label: 'Field names',
    hint: 'One on each line. Arguments with these names are redacted, at any depth and in any letter case or naming style.',
    placeholder: 'email\ndate_of_birth',
  },
  {
    list: 'patterns',
    label: 'Patterns',
    hint: 'One regular expression on each line, bare or as /pattern/i. Matches are redacted from arguments and results.',
    placeholder: String.raw`\b\d{3}-\d{2}-\d{4}\b`,
  },
] as const;

function tidy(typed: Redaction): Redaction {
  const fields = typed.fields.flatMap((line) => line.split(/[,;]/)).map((name) => name.trim());
  return {
    ...typed,
    fields: [...new Set(fields.filter(Boolean))],
    patterns: typed.patterns.filter((line) => line.trim() !== ''),
  };
}

export function RedactionSection() {
  return (
    <SectionForm section="redaction" tidy={tidy}>
      {({ value, edit, problems }) =>
        LISTS.map(({ list, label, hint, placeholder }) => {
          const problem = problems.find(({ path }) => path[0] === list);
          return (
            <Field
              key={list}
              label={label}
              hint={hint}
              error={problem && <SafeText text={problem.message} className="wrap-anywhere" />}
            >
              <Textarea
                mono
                className="min-h-24!"
                placeholder={placeholder}
                value={value[list].join('\n')}
                onChange={({ target }) => edit({ ...value, [list]: target.value.split('\n') })}
              />
            </Field>
          );
        })
      }
    </SectionForm>
  );
}
