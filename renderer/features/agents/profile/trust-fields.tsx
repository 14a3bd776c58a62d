import { useQuery } from '@tanstack/react-query';
import { trpc } from '../../../api/client.ts';
import { Field } from '../../../ui/field.tsx';
import { FormGroup } from '../../../ui/form-group.tsx';
import { NumberInput } from '../../../ui/number-input.tsx';
import { SegmentedControl } from '../../../ui/segmented-control.tsx';
import { Switch } from '../../../ui/toggles.tsx';
import { ListInput } from '../../tools/forms/list-input.tsx';
import type { FieldsProps } from './drafts.ts';
import { ExpiryField } from './expiry-field.tsx';
import { FLOW_GUARD_WORDS } from './flow-guard-words.ts';
import type { Problems } from './problems.ts';

const GUARDS = (['strict', 'balanced', 'watch'] as const).map((value) => ({
  value,
  label: FLOW_GUARD_WORDS[value].label,
}));

export function TrustFields({ profile, onEdit, problems }: FieldsProps & { problems: Problems }) {
  const { data: issuer } = useQuery(trpc.issuer.get.queryOptions());
  return (
    <>
      <FormGroup title="Asking you">
        <Field label="Flow guard" hint={FLOW_GUARD_WORDS[profile.flowGuard].hint}>
          <SegmentedControl
            label="Flow guard"
            value={profile.flowGuard}
            options={GUARDS}
            onChange={(flowGuard) => onEdit({ flowGuard })}
          />
        </Field>
        <Field
          label="Seconds a call waits for you"
          hint="Then it is told to retry. Many clients give up at 60."
          error={problems.holdSeconds}
        >
          <NumberInput value={profile.holdSeconds} onChange={(holdSeconds) => onEdit({ holdSeconds })} />
        </Field>
        <Switch
          label="Also ask in its own client"
          hint={
            <span className={profile.elicit ? 'text-warn' : undefined}>
              A client can answer this by itself, without you. It is never enough at L5.
            </span>
          }
          checked={profile.elicit}
          onChange={(elicit) => onEdit({ elicit })}
        />
      </FormGroup>
      <FormGroup title="Credentials">
        <Switch
          label="Hide credentials in results"
          hint="Keys, tokens and passwords in results are masked. Stored secrets always are."
          checked={profile.maskCredentials}
          onChange={(maskCredentials) => onEdit({ maskCredentials })}
        />
        <ExpiryField
          value={profile.expiresAt}
          error={problems.expiresAt}
          onChange={(expiresAt) => onEdit({ expiresAt })}
        />
        <Field
          label="OAuth subjects"
          hint={
            issuer
              ? `Access tokens from ${issuer.issuer} with one of these as sub act as this agent.`
              : 'They count once Inbound OAuth, under the list of agents, is set up.'
          }
          error={problems.subjects}
          className="wrap-anywhere"
        >
          <ListInput
            mono
            placeholder="None"
            value={profile.subjects}
            onChange={(subjects) => onEdit({ subjects })}
          />
        </Field>
      </FormGroup>
    </>
  );
}
