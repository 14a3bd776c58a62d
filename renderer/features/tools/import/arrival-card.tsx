import { postureOf } from '#shared/posture.ts';
import { secretNamesOf } from '#shared/secret-names.ts';
import type { Param } from '#shared/tool-definition.ts';
import { Facts } from '../../../ui/facts.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { RiskChip, RiskReasons } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { TextBlock } from '../../../ui/value-viewer.tsx';
import { ModuleDetails } from '../module/module-details.tsx';
import { TextFindings } from '../text-findings.tsx';
import type { Arrival } from './plan-import.ts';

export function ArrivalCard({ tool, replaces }: Arrival) {
  const posture = postureOf(tool);
  const { networkMode, readOnly, readPaths } = tool.grants;
  const lines = (texts: string[]) =>
    texts.length > 0 && texts.map((text, index) => <SafeText key={index} text={text} className="block" />);
  const reads = ['Only GET and HEAD', ...readPaths.map((path) => `POST to ${path}`)];
  return (
    <article aria-label={tool.name} className="flex flex-col gap-2.5 rounded-lg border p-3">
      <div className="flex items-center justify-between gap-2">
        <h3 className="truncate font-semibold">{tool.name}</h3>
        <RiskChip risk={posture} />
      </div>
      {tool.description && <SafeText text={tool.description} className="-mt-1.5 text-soft wrap-anywhere" />}
      <TextFindings tool={tool} />
      {replaces && (
        <Notice tone="warn" title={`Replaces your draft of ${replaces.name}`}>
          The draft goes to its history.
          {replaces.state === 'ACTIVE' && ' Agents keep the published version until you publish this one.'}
        </Notice>
      )}
      <Facts
        facts={{
          Grants: <RiskReasons reasons={posture.reasons} remedies={false} />,
          Requests:
            networkMode !== 'blocked' && lines(readOnly ? reads : ['Any method, so it can change things']),
          Secrets: lines(secretNamesOf(tool).map((name) => `${name}, once you allow it`)),
          Approval: posture.approval === 'auto' && 'Automatic for a call that can be undone',
          Variables: !tool.module && lines(tool.variables.map(({ name, value }) => `${name} = ${value}`)),
          Parameters: lines(tool.params.map(describeParam)),
        }}
      />
      <TextBlock text={tool.code} className={tool.module && 'max-h-none!'} />
      <ModuleDetails tool={tool} files />
    </article>
  );
}

function describeParam({ name, description, enum: allowed, default: fallback }: Param): string {
  const values = [
    allowed && `one of ${allowed.join(', ')}`,
    fallback !== undefined && `default ${fallback}`,
  ].filter(Boolean);
  return `${name}${values.length > 0 ? ` (${values.join('; ')})` : ''}${description && `: ${description}`}`;
}
