import { useMutation } from '@tanstack/react-query';
import { Plus, X } from 'lucide-react';
import { useState } from 'react';
import { secretNameProblem, secretNamesOf } from '#shared/secret-names.ts';
import { api } from '../../../api/client.ts';
import { Button, IconButton } from '../../../ui/button.tsx';
import { FormGroup } from '../../../ui/form-group.tsx';
import { Input } from '../../../ui/input.tsx';
import { SecretStatus } from '../../secrets/secret-status.tsx';
import type { Draft } from '../draft/use-draft.ts';
import type { FormProps } from './form-props.ts';

export function VariablesForm({ form, draft }: { form: FormProps; draft: Draft }) {
  const { tool, edit, readOnly, problemAt } = form;
  const { variables } = tool;
  const [added, setAdded] = useState<number>();
  const allow = useMutation({
    mutationFn: async (name: string) =>
      api.tools.allowSecrets.mutate({ key: await draft.stored(), names: [name] }),
  });

  function add() {
    setAdded(variables.length);
    edit({ variables: [...variables, { name: '', value: '' }] });
  }

  return (
    <FormGroup
      title="Variables"
      hint="Fixed values that the agent never sees. Write ${NAME} for a secret."
      action={
        !readOnly && (
          <Button size="sm" variant="ghost" icon={Plus} aria-label="Add a variable" onClick={add}>
            Add
          </Button>
        )
      }
    >
      {variables.map((variable, index) => {
        const change = (fields: Partial<typeof variable>) =>
          edit({ variables: variables.with(index, { ...variable, ...fields }) });
        const problem = problemAt(`staticVariables[${index}]`);
        const secrets = secretNamesOf({ variables: [variable] }).filter((name) => !secretNameProblem(name));
        return (
          <fieldset
            key={index}
            aria-label={`Variable ${index + 1}`}
            className="flex min-w-0 flex-col gap-1.5 rounded-lg border bg-sunken p-2"
          >
            <div className="grid grid-cols-[1fr_2fr_auto] items-center gap-1.5">
              <Input
                mono
                // oxlint-disable-next-line jsx-a11y/no-autofocus -- the row was just asked for
                autoFocus={index === added}
                aria-label="Variable name"
                aria-invalid={problem !== undefined}
                placeholder="name"
                value={variable.name}
                onChange={({ target }) => change({ name: target.value })}
              />
              <Input
                mono
                aria-label="Variable value"
                placeholder="value or ${SECRET}"
                value={variable.value}
                onChange={({ target }) => change({ value: target.value })}
              />
              {!readOnly && (
                <IconButton
                  size="sm"
                  icon={X}
                  label="Remove the variable"
                  onClick={() => edit({ variables: variables.toSpliced(index, 1) })}
                />
              )}
            </div>
            {problem && <p className="text-xs text-danger wrap-anywhere">{problem}</p>}
            {secrets.map((name) => (
              <SecretStatus key={name} name={name}>
                {readOnly || draft.detail?.allowedSecrets.includes(name) ? (
                  <span className="text-xs text-faint">Allowed</span>
                ) : (
                  <Button
                    size="sm"
                    aria-label={`Allow this tool to read ${name}`}
                    onClick={() => allow.mutate(name)}
                  >
                    Allow
                  </Button>
                )}
              </SecretStatus>
            ))}
          </fieldset>
        );
      })}
    </FormGroup>
  );
}
