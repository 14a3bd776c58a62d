import type { Finding } from '#shared/scan/finding.ts';
import { Button } from '../../../ui/button.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { isTool, type Item } from './items.ts';

const TONES = { block: 'danger', warn: 'warn', note: 'neutral' } as const;
const ORDER = Object.keys(TONES);

/** What was found in a definition, the worst first. Each block says how to get past it. */
export function Findings({ item, onAdjust }: { item: Item; onAdjust?: () => void }) {
  // One wording can be found in many places, and each is highlighted in the text.
  const distinct = [...new Map(item.findings.map((finding) => [finding.text, finding])).values()];
  return distinct
    .toSorted((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict))
    .map((finding) => {
      const way = finding.verdict === 'block' ? wayPast(finding, item) : undefined;
      return (
        <Notice
          key={finding.text}
          tone={TONES[finding.verdict]}
          title={<SafeText text={finding.text} />}
          action={
            way?.action &&
            onAdjust && (
              <Button size="sm" onClick={onAdjust}>
                {way.action}
              </Button>
            )
          }
        >
          {way?.text}
        </Notice>
      );
    });
}

function wayPast({ rule, at }: Finding, item: Item): { text: string; action?: string } {
  if (rule === 'shadow-name')
    return { text: 'It cannot be accepted under that name.', action: 'Give it an alias' };
  if (at?.field === 'description' && isTool(item))
    return { text: 'It cannot be accepted with this description.', action: 'Replace it' };
  if (rule.startsWith('shadow-'))
    return { text: 'It cannot be accepted beside that server. Reject it, or remove one of the two.' };
  return { text: 'It cannot be accepted until the server is fixed. Reject it: the rest is not affected.' };
}
