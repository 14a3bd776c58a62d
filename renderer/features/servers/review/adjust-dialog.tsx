import { useMutation } from '@tanstack/react-query';
import { useId } from 'react';
import { EFFECTS } from '#shared/levels.ts';
import { defaultServerApproval } from '#shared/posture.ts';
import { APPROVAL_MODES } from '#shared/tool-definition.ts';
import { exposedNameOf } from '#shared/upstream/exposed-name.ts';
import {
  toolChoicesSchema,
  type ServerView,
  type ToolChoices,
  type UpstreamToolView,
} from '#shared/upstream/server-views.ts';
import { trpc } from '../../../api/client.ts';
import { APPROVAL_WORDS } from '../../../ui/approval-words.ts';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { useEdits } from '../../../ui/edits.ts';
import { Field } from '../../../ui/field.tsx';
import { Input, Textarea } from '../../../ui/input.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { Select } from '../../../ui/select.tsx';
import { Checkbox } from '../../../ui/toggles.tsx';
import { showServer } from '../server-queries.ts';
import { EFFECT_WORDS, LABEL_WORDS } from './effect-words.ts';

const UNSET = 'unset';
const NO_CHOICES = toolChoicesSchema.parse({});

/** All that a person can set for one tool. */
export function AdjustDialog({
  server,
  tool,
  onClose,
}: {
  server: ServerView;
  tool: UpstreamToolView;
  onClose: () => void;
}) {
  const formId = useId();
  const [choices, setChoices] = useEdits(`adjust ${server.name}/${tool.name}`, tool.choices);
  const choose = useMutation(
    trpc.servers.choose.mutationOptions({ meta: { showsOwnError: true }, onSuccess: showServer }),
  );
  const edit = (change: Partial<ToolChoices>) => {
    setChoices({ ...choices, ...change });
    choose.reset();
  };

  const { inferred } = tool;
  const labels =
    choices.labels ?? inferred.labels.filter((label) => label !== 'untrusted' || !server.config.trustContent);
  const aliasProblem = toolChoicesSchema.safeParse(choices).error?.issues[0]?.message;
  const usual = defaultServerApproval(tool.inherent);
  const approval = choices.approval ?? usual;
  const unasked = APPROVAL_MODES.indexOf(approval) < APPROVAL_MODES.indexOf(usual);
  const risesAboveCap =
    tool.inherent === 'L5' &&
    approval !== 'auto' &&
    choices.effect === tool.choices.effect &&
    tool.reasons.every(({ mark }) => mark !== 'floor');

  const footer = (
    <>
      <Button variant="ghost" className="mr-auto -ml-2.5" onClick={() => edit(NO_CHOICES)}>
        Reset all
      </Button>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        type="submit"
        form={formId}
        variant={unasked ? 'danger' : 'primary'}
        disabled={aliasProblem !== undefined}
        busy={choose.isPending}
      >
        {unasked ? 'Save without approval' : 'Save'}
      </Button>
    </>
  );

  return (
    <Dialog
      staysOnOutsideClick
      title={<SafeText text={`Adjust ${tool.name}`} />}
      description="A change that lowers its risk is logged, and marked beside its risk level."
      onClose={onClose}
      footer={footer}
    >
      <form
        id={formId}
        className="flex flex-col gap-3.5"
        onSubmit={(event) => {
          event.preventDefault();
          const description = choices.description?.trim() || null;
          choose.mutate(
            { name: server.name, tool: tool.name, basis: tool.choices, choices: { ...choices, description } },
            { onSuccess: onClose },
          );
        }}
      >
        <Field label="Alias" hint="The name that agents see." error={aliasProblem}>
          <Input
            mono
            placeholder={exposedNameOf(server.name, tool.name, server.config.prefix)}
            value={choices.alias ?? ''}
            onChange={({ target }) => edit({ alias: target.value.trim() || null })}
          />
        </Field>
        <Field
          label="Your own description"
          hint="Agents get it in place of the server's. Leave it empty to keep that."
        >
          <Textarea
            value={choices.description ?? ''}
            onChange={({ target }) => edit({ description: target.value || null })}
          />
        </Field>
        <div className="grid grid-cols-2 gap-3">
          <Field label="Effect">
            <Select
              value={choices.effect ?? UNSET}
              onChange={(effect) => edit({ effect: effect === UNSET ? null : effect })}
              options={[
                { value: UNSET, label: `Detected: ${inferred.effect}` },
                ...EFFECTS.map((value) => ({ value, label: value, hint: EFFECT_WORDS[value] })),
              ]}
            />
          </Field>
          <Field label="Approval">
            <Select
              value={choices.approval ?? UNSET}
              onChange={(mode) => edit({ approval: mode === UNSET ? null : mode })}
              options={[
                {
                  value: UNSET,
                  label: `Default: ${APPROVAL_WORDS[usual].label}`,
                  hint: 'Auto at L4 and above, and None below.',
                },
                ...APPROVAL_MODES.map((value) => ({ value, ...APPROVAL_WORDS[value] })),
              ]}
            />
          </Field>
        </div>
        <p className="-mt-2 text-right text-xs text-faint">{APPROVAL_WORDS[approval].hint}</p>
        <fieldset className="grid grid-cols-2 gap-x-3">
          <legend className="mb-1.5 text-xs font-medium text-soft">Labels</legend>
          {(['untrusted', 'outbound'] as const).map((label) => (
            <Checkbox
              key={label}
              label={label}
              hint={LABEL_WORDS[label]}
              checked={labels.includes(label)}
              onChange={(on) =>
                edit({ labels: on ? [...labels, label] : labels.filter((each) => each !== label) })
              }
            />
          ))}
        </fieldset>
        {unasked && (
          <Notice tone="warn">
            At {tool.inherent}, a person normally approves each call that cannot be undone. Without approval,
            a prompt injection could run it.
          </Notice>
        )}
        {risesAboveCap && (
          <Notice>
            An L5 tool fits under the default cap of L4 only in Auto mode. With this setting, an agent needs a
            cap of L5 or an exception to use it.
          </Notice>
        )}
        {choose.error && (
          <Notice tone="danger">
            <SafeText text={choose.error.message} />
          </Notice>
        )}
      </form>
    </Dialog>
  );
}
