import { useMemo } from 'react';
import { scanLocalTool, shownToModel, type ToolText } from '#shared/scan/definitions/scan-local-tool.ts';
import { stringsIn } from '#shared/upstream/risk/tool-strings.ts';
import { MarkedText } from '../../ui/marked-text.tsx';
import { Notice } from '../../ui/notice.tsx';

/** What the scanner finds in the text that a model would read, each kind with its passages highlighted. */
export function TextFindings({ tool: { name, description, params } }: { tool: ToolText }) {
  const kinds = useMemo(() => {
    const tool = { name, description, params };
    const strings = [...stringsIn(shownToModel(tool))];
    return Array.from(
      Map.groupBy(scanLocalTool(tool), ({ text }) => text),
      ([says, findings]) => ({
        says,
        blocks: findings.some(({ verdict }) => verdict === 'block'),
        places: strings
          .map(({ field, text }) => ({
            field,
            text,
            passages: findings.flatMap(({ at }) => (at?.field === field ? at : [])),
          }))
          .filter(({ passages }) => passages.length > 0),
      }),
    );
  }, [name, description, params]);

  return kinds.map(({ says, blocks, places }) => (
    <Notice key={says} tone={blocks ? 'danger' : 'warn'} title={says}>
      {places.map(({ field, text, passages }) => (
        <span key={field} className="block">
          <MarkedText text={text} passages={passages} />
        </span>
      ))}
      {blocks && 'It cannot be published with this text.'}
    </Notice>
  ));
}
