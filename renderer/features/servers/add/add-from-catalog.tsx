import { useState } from 'react';
import type { CatalogEntry } from '#shared/upstream/catalog/catalog-entry.ts';
import { launchFrom } from '#shared/upstream/catalog/server-catalog.ts';
import { useTyped } from '../../../api/unsaved.ts';
import { CopyButton } from '../../../ui/copy-button.tsx';
import { Field } from '../../../ui/field.tsx';
import { Input } from '../../../ui/input.tsx';
import { withReferences } from '../launch/shell-habits.ts';
import { AddForm } from './add-form.tsx';

export function AddFromCatalog({ entry }: { entry: CatalogEntry }) {
  const [typed, setTyped] = useTyped<Record<string, string>>(`add ${entry.name}`, {});
  const [secrets, setSecrets] = useState<Record<string, string>>({});
  const values = { ...typed, ...secrets };
  const blank = entry.inputs.find(({ key }) => !values[key]?.trim());
  return (
    <AddForm
      title={`Add ${entry.title}`}
      proposedName={entry.name}
      launch={launchFrom(
        entry,
        Object.fromEntries(
          entry.inputs.map(({ key, label }) => [
            key,
            withReferences(values[key]?.trim() ?? '') || `<${label}>`,
          ]),
        ),
      )}
      lacking={blank && `Fill in “${blank.label}” first.`}
      lacksFolder={entry.inputs.some(({ key, kind }) => kind === 'folder' && !values[key]?.trim())}
      options={{ perAgent: entry.perAgent }}
    >
      <div>
        <p>{entry.description}</p>
        <p className="flex items-center gap-1 text-xs text-faint">
          <span className="truncate">
            By {entry.maker} · {entry.docsUrl.replace('https://', '')}
          </span>
          <CopyButton text={entry.docsUrl} label="Copy the address of its docs" />
        </p>
      </div>
      {entry.inputs.map(({ key, label, kind, help }, index) => (
        <Field key={key} label={label} hint={help}>
          <Input
            mono
            // oxlint-disable-next-line jsx-a11y/no-autofocus -- the page was opened to fill it
            autoFocus={index === 0}
            type={kind === 'secret' ? 'password' : 'text'}
            placeholder={kind === 'secret' ? 'The value, or ${NAME} from the vault' : undefined}
            value={values[key] ?? ''}
            onChange={({ target }) =>
              kind === 'secret'
                ? setSecrets({ ...secrets, [key]: target.value })
                : setTyped({ ...typed, [key]: target.value })
            }
          />
        </Field>
      ))}
    </AddForm>
  );
}
