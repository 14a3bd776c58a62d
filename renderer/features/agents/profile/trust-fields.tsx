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
      <FormGroup title="Approvals">
        <Field label="Flow guard" hint={FLOW_GUARD_WORDS[profile.flowGuard].hint}>
          <SegmentedControl
            label="Flow guard"
            value={profile.flowGuard}
            options={GUARDS}
            onChange={(flowGuard) => onEdit({ flowGuard })}
          />
        </Field>
        <Switch
          label="Trust the start of a conversation"
          hint={
            profile.trustedStart ? (
              <span className="text-warn">
                The flow guard waits until a tool returns untrusted content. It misses text that is pasted
                into the chat, or read by the client’s own tools.
              </span>
            ) : (
              'Gatehouse cannot see the chat, so the flow guard applies from the first call. Enable this only if the chat holds nothing but what you wrote.'
            )
          }
          checked={profile.trustedStart}
          onChange={(trustedStart) => onEdit({ trustedStart })}
        />
        <Field
          label="Seconds to wait for approval"
          hint="Then the agent is told to retry. Many clients time out at 60."
          error={problems.holdSeconds}
        >
          <NumberInput value={profile.holdSeconds} onChange={(holdSeconds) => onEdit({ holdSeconds })} />
        </Field>
        <Switch
          label="Also ask in the agent’s client"
          hint={
            <span className={profile.elicit ? 'text-warn' : undefined}>
              A client can approve without showing you. L5 tools still need approval here.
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
              : 'Used only after you set up Inbound OAuth, below the list of agents.'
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
