import { useMutation } from '@tanstack/react-query';
import type { RuleDraft, Verdict } from '#shared/user-rules.ts';
import { trpc } from '../../api/client.ts';
import { useTyped } from '../../api/unsaved.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Field } from '../../ui/field.tsx';
import { Input } from '../../ui/input.tsx';
import { SegmentedControl } from '../../ui/segmented-control.tsx';
import { toast } from '../../ui/toast.tsx';
import { ConditionList, VERDICT_WORDS } from './rule-parts.tsx';

const VERDICTS = ['allow', 'ask', 'deny'] as const;
const MEANINGS: Record<Verdict, string> = {
  allow: 'Such calls run without approval in every conversation, whatever the agent has read.',
  ask: 'Such calls always need approval, and no allowance covers them.',
  deny: 'Such calls are refused, and the agent is told the reason.',
};

interface NewRuleDialogProps {
  draft: RuleDraft;
  onClose: () => void;
  /** Given if a call waits, which the rule then answers. */
  onSaved?: (verdict: Verdict) => void;
}

export function NewRuleDialog({ draft: { conditions, canAllow }, onClose, onSaved }: NewRuleDialogProps) {
  const form = `rule ${JSON.stringify([conditions, canAllow])}`;
  const [decision, setDecision] = useTyped<Verdict>(`${form} decision`, canAllow ? 'allow' : 'deny');
  const [typedId, setTypedId] = useTyped<string | undefined>(`${form} id`, undefined);
  const [reason, setReason] = useTyped(`${form} reason`, '');
  const subject = conditions.commands?.[0] ?? conditions.tools?.[0] ?? 'tool';
  const id =
    typedId ??
    `${decision}-${subject
      .replaceAll(/[^a-z\d]+/gi, '-')
      .slice(0, 80)
      .replaceAll(/^-|-$/g, '')}`;
  const add = useMutation(
    trpc.rules.add.mutationOptions({
      onSuccess() {
        toast.done('Saved the rule. The Rules screen can change it.');
        onClose();
        onSaved?.(decision);
      },
    }),
  );
  const action = onSaved && decision !== 'ask' ? `Save, and ${decision} this call` : 'Save rule';

  return (
    <Dialog
      title="Make this a rule"
      description="It matches a call that meets all of these."
      onClose={onClose}
      staysOnOutsideClick
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button
            variant="primary"
            busy={add.isPending}
            onClick={() => add.mutate({ id, ...conditions, decision, reason })}
          >
            {action}
          </Button>
        </>
      }
    >
      <div className="flex flex-col gap-4">
        <div className="rounded-lg border bg-sunken px-3 py-2">
          <ConditionList conditions={conditions} />
        </div>
        <div>
          <SegmentedControl
            label="Decision"
            value={decision}
            onChange={setDecision}
            options={VERDICTS.map((value) => ({
              value,
              label: VERDICT_WORDS[value],
              disabled: value === 'allow' && !canAllow,
            }))}
          />
          <p className="mt-1.5 text-xs text-faint">
            {MEANINGS[decision]}{' '}
            {!canAllow && 'This rule cannot allow the call, which would need approval all the same.'}
          </p>
        </div>
        <div className="grid grid-cols-2 gap-3">
          <Field label="Id">
            <Input mono value={id} maxLength={100} onChange={(event) => setTypedId(event.target.value)} />
          </Field>
          <Field label="Reason (optional)">
            <Input value={reason} maxLength={1000} onChange={(event) => setReason(event.target.value)} />
          </Field>
        </div>
      </div>
    </Dialog>
  );
}
