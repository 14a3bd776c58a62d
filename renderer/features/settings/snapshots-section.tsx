import { Notice } from '../../ui/notice.tsx';
import { AmountRow, AmountRows } from './amount-row.tsx';
import { SectionForm } from './section-form.tsx';

const LIMITS = [
  { field: 'days', label: 'Age', hint: 'Older changes can no longer be undone.', unit: 'days' },
  {
    field: 'megabytes',
    label: 'Size',
    hint: 'If a folder does not fit, calls that write to it need approval.',
    unit: 'MB',
  },
] as const;

export function SnapshotsSection() {
  return (
    <SectionForm section="snapshots">
      {({ value, saved, edit, problems }) => (
        <>
          <AmountRows>
            {LIMITS.map(({ field, ...words }) => {
              const problem = problems.find(({ path }) => path[0] === field);
              return (
                <AmountRow
                  key={field}
                  {...words}
                  error={problem && `It ${problem.message}.`}
                  value={value[field]}
                  onChange={(amount) => edit({ ...value, [field]: amount })}
                />
              );
            })}
          </AmountRows>
          {LIMITS.some(({ field }) => value[field] < saved[field]) && (
            <Notice tone="warn" title="Changes over the new limit can no longer be undone">
              Your own files stay as they are.
            </Notice>
          )}
        </>
      )}
    </SectionForm>
  );
}
