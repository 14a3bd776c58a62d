import { FileText, Globe, SquareTerminal } from 'lucide-react';
import type { GrantFix } from '#shared/grants.ts';
import { postureOf } from '#shared/posture.ts';
import type { Access } from '#shared/sandbox-report.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { Badge } from '../../../ui/badge.tsx';
import { Button } from '../../../ui/button.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { TextBlock } from '../../../ui/value-viewer.tsx';

const ICONS = { fetch: Globe, file: FileText, command: SquareTerminal };

/** `ending` is the error above the list, which an access need not repeat. */
export function AccessList({ accesses, ending }: { accesses: Access[]; ending: string | undefined }) {
  return (
    <ul aria-label="Accesses" className="divide-y rounded-lg border">
      {accesses.map(({ kind, action, target, status, detail }, index) => {
        const Icon = ICONS[kind];
        return (
          <li key={index} className="flex items-start gap-2 px-2.5 py-1.5 text-xs/5">
            <Icon className="mt-0.75 text-faint" />
            <div className="flex min-w-0 flex-1 flex-wrap justify-between gap-x-3 wrap-anywhere">
              <SafeText text={`${action} ${target}`} className="font-mono" />
              {detail !== ending && <SafeText text={detail} className="text-faint" />}
            </div>
            {status === 'blocked' && <Badge tone="danger">Blocked</Badge>}
            {status === 'failed' && <Badge tone="warn">Failed</Badge>}
          </li>
        );
      })}
    </ul>
  );
}

interface FixOffersProps {
  accesses: Access[];
  tool: ToolDefinition;
  onFix: (fix: GrantFix) => void;
}

/** The narrowest grant for each blocked access, with the level that it would lead to. */
export function FixOffers({ accesses, tool, onFix }: FixOffersProps) {
  const fixes = new Map(accesses.flatMap(({ fix }) => (fix ? [[fix.label, fix] as const] : [])));
  if (tool.module) {
    return Array.from(fixes.values(), ({ label, change }) => (
      <div key={label} className="flex flex-col gap-1">
        <span className="flex flex-wrap items-center gap-2 text-xs text-soft">
          <SafeText text={`${label}: put this in grants, which makes it`} />
          <RiskChip risk={postureOf({ ...tool, grants: { ...tool.grants, ...change } })} />
        </span>
        <TextBlock
          text={Object.entries(change)
            .map(([name, value]) => `${name}: ${JSON.stringify(value)},`)
            .join('\n')}
        />
      </div>
    ));
  }
  return Array.from(fixes.values(), (fix) => (
    <div key={fix.label} className="flex flex-wrap items-center gap-2">
      <Button variant="primary" className="max-w-full" title={fix.label} onClick={() => onFix(fix)}>
        <SafeText text={fix.label} className="truncate" />
      </Button>
      <span className="flex items-center gap-2 text-xs text-faint">
        and run again as
        <RiskChip risk={postureOf({ ...tool, grants: { ...tool.grants, ...fix.change } })} />
      </span>
    </div>
  ));
}
