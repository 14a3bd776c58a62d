import { useMutation } from '@tanstack/react-query';
import { Scale } from 'lucide-react';
import { useState, type ReactNode, type RefObject } from 'react';
import { api } from '../../api/client.ts';
import { useTyped } from '../../api/unsaved.ts';
import { Button } from '../../ui/button.tsx';
import { Input } from '../../ui/input.tsx';
import { toast } from '../../ui/toast.tsx';
import { NewRuleDialog } from '../rules/new-rule-dialog.tsx';
import { AllowanceChoice, LENGTH_WORDS, termsOf, type Terms } from './allowance-choice.tsx';
import type { Question } from './waiting.ts';

/** `allow` approves the call and gives the allowance. */
type Answer = 'deny' | 'approve' | 'allow';

interface AnswerControlsProps {
  question: Question;
  /** From the stray-input guard. */
  armed: boolean;
  denyRef?: RefObject<HTMLButtonElement | null>;
  /** Drawn before the note and the buttons. */
  children?: ReactNode;
}

/** The only place where a person approves, so that every approval is behind the stray-input guard. */
export function AnswerControls({ question, armed, denyRef, children }: AnswerControlsProps) {
  const [note, setNote] = useTyped(`note ${question.id}`, '');
  const [picked, setPicked] = useState<Partial<Terms>>({});
  const [isMakingRule, setMakingRule] = useState(false);

  const { id } = question;
  const isCall = question.kind === 'call';
  const isChange = isCall && question.diff !== null;
  const terms = isCall && question.allowance && termsOf(question.allowance, picked);
  const answer = useMutation({
    async mutationFn(given: Answer) {
      const approve = given !== 'deny';
      if (!isCall) await api.consents.decide.mutate({ id, approve });
      else if (given === 'allow' && terms) await api.approvals.allow.mutate({ id, ...terms });
      else await api.approvals.decide.mutate({ id, approve, note: approve ? undefined : note.trim() });
      if (approve && isChange) toast.done('Applied the change.');
      else if (approve && isCall && question.callers === 0)
        toast.done('Approved, not run yet: tell the agent to continue.');
    },
  });
  const answered = answer.isPending || answer.isSuccess;
  const decide = (given: Answer) => answered || answer.mutate(given);
  const buttonFor = (given: Answer) => ({
    size: 'lg' as const,
    'aria-disabled': !armed,
    busy: answered && answer.variables === given,
    onClick: () => decide(given),
  });

  return (
    <>
      {isCall && question.allowance && terms && (
        <AllowanceChoice
          call={question}
          offer={question.allowance}
          terms={terms}
          onPick={(more) => setPicked({ ...picked, ...more })}
        />
      )}
      {isCall && question.whyNoAllowance !== undefined && (
        <p role="note" className="shrink-0 border-t px-5 py-2.5 text-xs/4.5 text-soft">
          {question.whyNoAllowance}
          {question.ruleDraft?.canAllow === true && ' To stop being asked, make this a rule.'}
        </p>
      )}
      <div className="flex flex-wrap items-center justify-end gap-2 border-t bg-sunken px-5 py-3">
        {children}
        {isCall && question.ruleDraft && (
          <Button
            variant="ghost"
            size="lg"
            icon={Scale}
            aria-label="Make this a rule"
            className="px-2!"
            aria-disabled={!armed}
            onClick={() => setMakingRule(true)}
          >
            Rule…
          </Button>
        )}
        {isCall && question.ruleDraft && isMakingRule && (
          <NewRuleDialog
            draft={question.ruleDraft}
            onClose={() => setMakingRule(false)}
            onSaved={(verdict) => verdict !== 'ask' && decide(verdict === 'allow' ? 'approve' : 'deny')}
          />
        )}
        {isCall && !isChange && question.host === null && (
          <Input
            aria-label="Note for the model, sent if you deny"
            placeholder="Tell the model why not"
            maxLength={500}
            value={note}
            onChange={(event) => setNote(event.target.value)}
            onKeyDown={(event) => event.key === 'Enter' && !event.nativeEvent.isComposing && decide('deny')}
            className="h-8 min-w-36 flex-1"
          />
        )}
        <Button
          ref={denyRef}
          {...buttonFor('deny')}
          className="outline-offset-1 outline-focus focus:outline-2"
        >
          {isChange ? 'Discard' : 'Deny'}
        </Button>
        <Button variant={terms ? 'secondary' : 'primary'} {...buttonFor('approve')}>
          {isChange ? 'Apply change' : terms ? 'Approve once' : 'Approve'}
        </Button>
        {terms && (
          <Button variant="primary" {...buttonFor('allow')}>
            {LENGTH_WORDS[terms.length].action}
          </Button>
        )}
      </div>
    </>
  );
}
