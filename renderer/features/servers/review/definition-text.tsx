import type { ReactNode } from 'react';
import { isRecord } from '#shared/is-record.ts';
import type { Finding } from '#shared/scan/finding.ts';
import { isInOwnDescription } from '#shared/upstream/finding-place.ts';
import { stringsIn } from '#shared/upstream/risk/tool-strings.ts';
import type { ServerPartView, UpstreamToolView } from '#shared/upstream/server-views.ts';
import { revealHidden } from '#shared/visible-text.ts';
import { Fold } from '../../../ui/fold.tsx';
import { MarkedText } from '../../../ui/marked-text.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { Section } from '../../../ui/section.tsx';
import { TextBlock, ValueViewer } from '../../../ui/value-viewer.tsx';
import { isTool, type Item } from './items.ts';

/** All the prose that a model would read, with the findings highlighted where they stand. */
export function DefinitionText({ item }: { item: Item }) {
  return (
    <>
      {isTool(item) ? <ToolText tool={item} /> : <PartText part={item} />}
      <Fold title="The whole definition">
        <TextBlock text={JSON.stringify(item.definition, null, 2)} />
      </Fold>
    </>
  );
}

function passagesIn(field: string, findings: Finding[]) {
  return findings.flatMap(({ at }) => (at?.field === field ? [at] : []));
}

function ToolText({ tool: { definition, choices, findings } }: { tool: UpstreamToolView }) {
  const { properties, required } = definition.inputSchema;
  const params = Object.entries(isRecord(properties) ? properties : {}).map(([name, schema]) => {
    const { type, description } = isRecord(schema) ? schema : {};
    const optional = !Array.isArray(required) || !required.includes(name);
    return {
      name,
      field: `inputSchema.properties.${name}.description`,
      text: typeof description === 'string' ? description : '',
      aside: [type, optional && 'optional']
        .flat()
        .filter((word) => typeof word === 'string')
        .join(', '),
    };
  });
  // A server can give two strings one path, so the text is compared too.
  const shown = new Map([
    ['description', definition.description],
    ...params.map(({ field, text }) => [field, text] as const),
  ]);
  const others = [...stringsIn(definition)].filter(
    ({ field, text }) =>
      shown.get(field) !== text &&
      (/\s/.test(text) || revealHidden(text) !== text || passagesIn(field, findings).length > 0),
  );
  const onOwnText = (finding: Finding) => isInOwnDescription(finding, choices);

  return (
    <>
      {choices.description !== null && (
        <Section title="Your description, which agents see">
          <MarkedText
            text={choices.description}
            passages={passagesIn('description', findings.filter(onOwnText))}
          />
        </Section>
      )}
      <Section
        title={
          choices.description === null ? 'Description' : "The server's description, which agents do not see"
        }
      >
        {definition.description ? (
          <MarkedText
            text={definition.description}
            passages={passagesIn(
              'description',
              findings.filter((each) => !onOwnText(each)),
            )}
          />
        ) : (
          <p className="text-faint">It has none.</p>
        )}
      </Section>
      <Rows title="Parameters">
        {params.map(({ name, field, text, aside }) => (
          <Row key={name} name={name} aside={aside}>
            <MarkedText text={text} passages={passagesIn(field, findings)} />
          </Row>
        ))}
      </Rows>
      <Rows title="Other text that a model reads">
        {others.map(({ field, text }, index) => (
          <Row key={index} name={field.replace(/\.properties(?=\.)|\.description$/g, '')} aside="">
            <MarkedText text={text} passages={passagesIn(field, findings)} />
          </Row>
        ))}
      </Rows>
    </>
  );
}

function Rows({ title, children }: { title: string; children: ReactNode[] }) {
  if (children.length === 0) return null;
  return (
    <Section title={title}>
      <ul className="divide-y rounded-lg border">{children}</ul>
    </Section>
  );
}

function Row({ name, aside, children }: { name: string; aside: string; children: ReactNode }) {
  return (
    <li className="px-3 py-1.5 text-soft">
      <p className="text-xs/5 wrap-anywhere">
        <SafeText text={name} className="mr-2 font-mono text-ink" />
        <SafeText text={aside} className="text-faint" />
      </p>
      {children}
    </li>
  );
}

function PartText({ part: { name, definition, findings } }: { part: ServerPartView }) {
  const { instructions, prompts, resourceTemplates } = definition;
  if (typeof instructions === 'string') {
    return (
      <Section title="Instructions sent to every model that connects">
        <MarkedText text={instructions} passages={passagesIn('instructions', findings)} />
      </Section>
    );
  }
  const entries = prompts ?? resourceTemplates;
  const flagged = [...stringsIn(definition)].filter(({ field }) => passagesIn(field, findings).length > 0);
  return (
    <>
      <p className="text-soft">
        {name === ':prompts'
          ? 'Accepting lets agents list and get these prompts.'
          : 'Accepting lets agents list and read its resources. Only templates are pinned: what a resource holds is treated like a result.'}
      </p>
      <Rows title="Flagged text">
        {flagged.map(({ field, text }, index) => (
          <Row key={index} name={field.replace(/^\w+\./, '')} aside="">
            <MarkedText text={text} passages={passagesIn(field, findings)} />
          </Row>
        ))}
      </Rows>
      {Object.entries(isRecord(entries) ? entries : {}).map(([key, entry]) => (
        <ValueViewer key={key} value={entry} />
      ))}
    </>
  );
}
