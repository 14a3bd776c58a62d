import { Play, SlidersHorizontal } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { ServerView, UpstreamToolView } from '#shared/upstream/server-views.ts';
import { AgentAccess } from '../../../ui/agent-access.tsx';
import { APPROVAL_WORDS } from '../../../ui/approval-words.ts';
import { Button } from '../../../ui/button.tsx';
import { Facts } from '../../../ui/facts.tsx';
import { FieldChanges } from '../../../ui/field-changes.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { ScrollArea } from '../../../ui/scroll-area.tsx';
import { Section } from '../../../ui/section.tsx';
import { AdjustDialog } from './adjust-dialog.tsx';
import { DefinitionText } from './definition-text.tsx';
import { BASIS_WORDS, LABEL_WORDS } from './effect-words.ts';
import { Findings } from './findings.tsx';
import { hasChanged, isAcceptable, isUnverifiedRead, isTool, titleOf, type Item } from './items.ts';
import { StateBadge } from './state-badge.tsx';
import { TryDialog } from './try-dialog.tsx';
import type { Decisions } from './use-decisions.ts';

export function ItemDetail({
  server,
  item,
  decisions,
}: {
  server: ServerView;
  item: Item;
  decisions: Decisions;
}) {
  const [dialog, setDialog] = useState<'adjust' | 'try'>();
  const [opened] = useState(item.fingerprint);
  const { markSeen } = decisions;
  useEffect(() => markSeen(opened), [markSeen, opened]);
  const tool = isTool(item) ? item : undefined;
  const adjust = () => setDialog('adjust');
  const close = () => setDialog(undefined);

  return (
    <>
      <ScrollArea label="The definition" className="flex-1">
        <div className="flex max-w-3xl flex-col gap-3.5 p-4 pt-3">
          <div className="flex flex-wrap items-center gap-2">
            <h3 className="text-base font-semibold wrap-anywhere">
              <SafeText text={titleOf(item)} />
            </h3>
            {tool && <RiskChip risk={tool} />}
            <StateBadge item={item} />
          </div>
          {item.state === 'REVOKED_TAMPERED' && (
            <Notice tone="danger" title="What you accepted was changed outside Gatehouse">
              It is withheld: no agent can use it. Review it as if it were new.
            </Notice>
          )}
          <Findings item={item} onAdjust={adjust} />
          {isUnverifiedRead(item) && item.state !== 'ACTIVE' && (
            <Notice
              tone="warn"
              title="The server says that this tool only reads, which Gatehouse cannot verify"
              action={
                <Button size="sm" onClick={adjust}>
                  Correct it
                </Button>
              }
            >
              Accept it only if you agree: most reads run without approval.
            </Notice>
          )}
          {item.changes.length > 0 && (
            <Section title={titleOfChanges(item)}>
              <FieldChanges changes={item.changes} />
            </Section>
          )}
          {tool && <ToolFacts tool={tool} />}
          <DefinitionText item={item} />
        </div>
      </ScrollArea>
      <div role="group" aria-label="Decide" className="flex h-11 shrink-0 items-center gap-1.5 border-t px-2">
        {tool && (
          <>
            <Button variant="ghost" icon={SlidersHorizontal} onClick={adjust}>
              Adjust
            </Button>
            <Button variant="ghost" icon={Play} disabled={!server.enabled} onClick={() => setDialog('try')}>
              Try
            </Button>
          </>
        )}
        <span title={item.fingerprint} className="mr-1 ml-auto font-mono text-2xs text-faint">
          {item.fingerprint.slice(0, 12)}
        </span>
        {/* Both stay in place, so that a second click cannot land on the other. */}
        <Button
          aria-disabled={item.state === 'REVOKED'}
          onClick={() => item.state !== 'REVOKED' && decisions.reject([item])}
        >
          Reject
        </Button>
        <Button
          variant={hasChanged(item) && isAcceptable(item) ? 'primary' : 'secondary'}
          aria-disabled={!isAcceptable(item)}
          onClick={() => decisions.accept([item])}
        >
          Accept
        </Button>
      </div>
      {tool && dialog === 'adjust' && <AdjustDialog server={server} tool={tool} onClose={close} />}
      {tool && dialog === 'try' && <TryDialog server={server.name} tool={tool} onClose={close} />}
    </>
  );
}

function titleOfChanges(item: Item): string {
  if (item.state === 'REVOKED') return 'Changed since you last accepted it';
  return hasChanged(item)
    ? 'Changed since you accepted it, so it is withheld from agents'
    : 'Changed, but its risk is the same';
}

function ToolFacts({
  tool: { exposedAs, effect, inferred, choices, labels, approval, reach, withheld, state },
}: {
  tool: UpstreamToolView;
}) {
  const line = (word: string, aside: string) => (
    <p key={word}>
      {word} <span className="ml-1 text-xs text-faint">{aside}</span>
    </p>
  );
  const isUndecided = state !== 'ACTIVE' && state !== 'REVOKED';
  return (
    <Facts
      facts={{
        [withheld === null ? 'Agents see' : 'Exposed name']: (
          <SafeText text={exposedAs} className="font-mono text-xs" />
        ),
        Effect: line(
          effect,
          choices.effect === null
            ? BASIS_WORDS[inferred.basis]
            : `Set by you, in place of ${inferred.effect}.`,
        ),
        Labels: labels.length > 0 ? labels.map((label) => line(label, LABEL_WORDS[label])) : 'None',
        Approval: line(APPROVAL_WORDS[approval].label, APPROVAL_WORDS[approval].hint),
        [isUndecided ? 'Once accepted' : 'Agents']:
          withheld === null || isUndecided ? (
            <AgentAccess reach={reach} />
          ) : (
            <SafeText text={`No agent can use it. ${withheld}`} />
          ),
      }}
    />
  );
}
