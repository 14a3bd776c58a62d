import { Bot, FileLock, Globe, SquareTerminal, type LucideIcon } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { useEffect, useRef, type RefObject } from 'react';
import { agentOfChat } from '#shared/playground-agent.ts';
import { useRoute } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Modal } from '../../ui/dialog.tsx';
import { Kbd } from '../../ui/kbd.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { AnswerControls } from './answer-controls.tsx';
import { Countdown } from './countdown.tsx';
import { QuestionBody, QuestionTitle } from './question-parts.tsx';
import { ReadToTheEnd } from './read-to-the-end.tsx';
import { useStrayInputGuard } from './stray-input-guard.ts';
import { putOff, usePromptChoice, useWaiting, type Question } from './waiting.ts';

export function Prompt() {
  const { screen, item } = useRoute();
  // The chat that is on the screen asks inline, in the place of the call that waits. None waits for a change.
  const asksInline = screen === 'playground' && item !== null ? agentOfChat(item) : undefined;
  const waiting = useWaiting().filter(
    (each) => each.kind !== 'call' || each.agent !== asksInline || each.diff !== null,
  );
  const choice = usePromptChoice();
  const deny = useRef<HTMLButtonElement>(null);
  const question =
    waiting.find(({ id }) => id === choice.picked) ?? waiting.find(({ id }) => !choice.putOff.includes(id));
  if (!question) return null;
  return (
    <Modal
      role="alertdialog"
      size="lg"
      onClose={() => putOff(waiting)}
      onInteractOutside={(event) => event.preventDefault()}
      onOpenAutoFocus={(event) => {
        event.preventDefault();
        deny.current?.focus();
      }}
    >
      <Asking key={question.id} question={question} others={waiting.length - 1} denyRef={deny} />
    </Modal>
  );
}

interface AskingProps {
  question: Question;
  others: number;
  denyRef: RefObject<HTMLButtonElement | null>;
}

function Asking({ question, others, denyRef }: AskingProps) {
  const armed = useStrayInputGuard();
  useEffect(() => denyRef.current?.focus(), [denyRef]);

  const isCall = question.kind === 'call';
  const [Icon, kind] = kindOf(question);

  return (
    <>
      <div className="border-b px-5 pt-3.5 pb-3">
        <div className="flex items-center gap-1.5 text-xs font-medium text-faint">
          <Icon />
          <span className="mr-auto">
            {kind}
            {others > 0 && ` · ${others} more waiting`}
          </span>
          <Countdown until={question.expiresAt} />
        </div>
        <div className="mt-1.5 flex items-center justify-between gap-3">
          <Dialog.Title className="line-clamp-3 text-base font-semibold wrap-anywhere">
            <QuestionTitle question={question} />
          </Dialog.Title>
          {isCall && <RiskChip risk={question.risk} size="lg" />}
        </div>
      </div>
      <ReadToTheEnd label="The request">
        <QuestionBody question={question} />
      </ReadToTheEnd>
      <AnswerControls question={question} armed={armed} denyRef={denyRef}>
        <Dialog.Close asChild>
          <Button variant="ghost" size="lg" className="mr-auto -ml-2.5 px-2.5!">
            Later <Kbd keys="Esc" />
          </Button>
        </Dialog.Close>
      </AnswerControls>
    </>
  );
}

function kindOf(question: Question): [LucideIcon, string] {
  if (question.kind === 'command') return [SquareTerminal, 'From a terminal'];
  if (question.diff !== null) return [FileLock, 'A change to a protected file'];
  return question.host === null ? [Bot, 'From an agent'] : [Globe, 'A connection from the sandbox'];
}
