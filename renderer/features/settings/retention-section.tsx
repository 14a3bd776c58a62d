import { retentionSchema } from '#shared/settings/audit-settings.ts';
import { hrefOf } from '../../app/navigation.ts';
import { Notice } from '../../ui/notice.tsx';
import { Checkbox } from '../../ui/toggles.tsx';
import { AmountRow, AmountRows } from './amount-row.tsx';
import { SectionForm } from './section-form.tsx';

const DEFAULTS = retentionSchema.parse({});

const BOUNDS = [
  { field: 'days', label: 'Age', hint: 'Older rows are removed.', unit: 'days', none: 'Any age' },
  {
    field: 'megabytes',
    label: 'Size',
    hint: 'Above this size, the oldest rows are removed.',
    unit: 'MB',
    none: 'Any size',
  },
] as const;

function rangeOf(field: keyof typeof DEFAULTS): string {
  const { minValue, maxValue } = retentionSchema.shape[field].unwrap().unwrap();
  return `It must be a whole number from ${minValue?.toLocaleString()} to ${maxValue?.toLocaleString()}.`;
}

export function RetentionSection() {
  return (
    <SectionForm section="retention">
      {({ value, saved, edit, problems }) => (
        <>
          <AmountRows>
            {BOUNDS.map(({ field, none, ...words }) => (
              <AmountRow
                key={field}
                {...words}
                error={problems.some(({ path }) => path[0] === field) ? rangeOf(field) : undefined}
                value={value[field]}
                onChange={(amount) => edit({ ...value, [field]: amount })}
              >
                <div className="w-22">
                  <Checkbox
                    label={none}
                    checked={value[field] === null}
                    onChange={(unbounded) =>
                      edit({ ...value, [field]: unbounded ? null : (saved[field] ?? DEFAULTS[field]) })
                    }
                  />
                </div>
              </AmountRow>
            ))}
          </AmountRows>
          {BOUNDS.some(({ field }) => (value[field] ?? Infinity) < (saved[field] ?? Infinity)) && (
            <Notice tone="warn" title="Rows over the new limit are deleted permanently">
              To keep them, first export them from{' '}
              <a className="link" href={hrefOf('activity')}>
                Activity
              </a>
              .
            </Notice>
          )}
        </>
      )}
    </SectionForm>
  );
}
