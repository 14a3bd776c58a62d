import { useRef } from 'react';
import { agentOfChat } from '#shared/playground-agent.ts';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { AnswerControls } from '../approvals/answer-controls.tsx';
import { Countdown } from '../approvals/countdown.tsx';
import { QuestionBody, QuestionTitle } from '../approvals/question-parts.tsx';
import { ReadToTheEnd } from '../approvals/read-to-the-end.tsx';
import { useStrayInputGuard } from '../approvals/stray-input-guard.ts';
import { useWaiting, type Question } from '../approvals/waiting.ts';

export function useQuestionOf(chatId: string) {
  return useWaiting()
    .filter((each) => each.kind === 'call')
    .find(({ agent, diff }) => agent === agentOfChat(chatId) && diff === null);
}

/** The approval prompt, in the place of its call. It takes no focus, so typing a message can never answer it. */
export function InlineApproval({ question }: { question: Question & { kind: 'call' } }) {
  const box = useRef<HTMLElement>(null);
  const armed = useStrayInputGuard(box);
  return (
    <section
      ref={box}
      aria-label="Approval"
      className="flex max-h-[calc(100dvh-15rem)] animate-appear flex-col overflow-hidden rounded-xl border border-line-strong bg-raised shadow-float"
    >
      <div className="flex items-center gap-2.5 border-b px-5 py-3">
        <h3 className="font-semibold wrap-anywhere">
          {question.host === null ? (
            <>
              <span className="font-normal text-soft">The model wants to run</span>{' '}
              <SafeText text={question.tool} className="font-mono text-[0.95em]" />
            </>
          ) : (
            <QuestionTitle question={question} />
          )}
        </h3>
        <RiskChip risk={question.risk} />
        <span className="ml-auto text-xs text-faint">
          <Countdown until={question.expiresAt} />
        </span>
      </div>
      <ReadToTheEnd label="The request">
        <QuestionBody question={question} />
      </ReadToTheEnd>
      <AnswerControls question={question} armed={armed} />
    </section>
  );
}
