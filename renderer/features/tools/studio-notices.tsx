import { Bot, GitCompareArrows } from 'lucide-react';
import { useState } from 'react';
import { describeRisk } from '#shared/levels.ts';
import type { ToolDetail } from '#shared/tool-views.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import type { Draft } from './draft/use-draft.ts';
import { ChangesDialog } from './history/changes-dialog.tsx';

const BAR = 'min-h-9 shrink-0 items-center! rounded-none! border-x-0 py-1! pr-2! pl-4! [&>svg]:mt-0';

export function WithheldNotice({ detail: { withheld, state, enabled } }: { detail: ToolDetail }) {
  if (state === 'DRAFT' || withheld === null) return null;
  return (
    <Notice
      tone={state === 'ACTIVE' ? (enabled ? 'warn' : 'neutral') : 'danger'}
      className={`${BAR} border-t-0`}
    >
      <span className="font-medium text-ink">This tool is not available to any agent.</span>{' '}
      <SafeText text={withheld} />
    </Notice>
  );
}

export function AgentNotice({ agent }: { agent: string }) {
  return (
    <Notice tone="warn" icon={Bot} className={`${BAR} border-t-0`}>
      <SafeText text={`The agent ${agent} drafted this tool.`} className="font-medium text-ink" /> No agent
      can call it until you review and publish it.
    </Notice>
  );
}

/** For when the studio shows something other than the published version. */
export function DraftNotice({ draft, onPublish }: { draft: Draft; onPublish: () => void }) {
  const [comparing, setComparing] = useState(false);
  const { detail } = draft;
  if (!detail?.published) return null;
  return (
    <>
      <Notice
        icon={GitCompareArrows}
        className={`${BAR} border-b-0`}
        action={
          <Button size="sm" onClick={() => setComparing(true)}>
            Review changes
          </Button>
        }
      >
        <span className="font-medium text-ink">You are editing a draft.</span>{' '}
        {detail.withheld === null
          ? `Agents keep the published version (${describeRisk(detail)}) until this one passes.`
          : 'The published version stays as it was.'}
      </Notice>
      {comparing && (
        <ChangesDialog
          draft={draft}
          detail={detail}
          published={detail.published}
          onPublish={onPublish}
          onClose={() => setComparing(false)}
        />
      )}
    </>
  );
}
