import { useQuery } from '@tanstack/react-query';
import { DEFAULT_LIMITS } from '#shared/limits.ts';
import { describeLimit, LIMIT_RANGES, unitSizeOf, type LimitName } from '#shared/settings/host-settings.ts';
import type { SettingValues } from '#shared/settings/settings.ts';
import { trpc } from '../../api/client.ts';
import { hrefOf } from '../../app/navigation.ts';
import { Badge } from '../../ui/badge.tsx';
import { AmountRow, AmountRows } from './amount-row.tsx';
import { SectionForm, type Editing } from './section-form.tsx';
import { SharedStoreFields } from './shared-store-fields.tsx';

type Words = [name: LimitName, label: string, hint: string];

const GROUPS: Record<string, Words[]> = {
  'Every call': [
    ['requestBytes', 'Request body', 'One message from a client.'],
    ['argumentBytes', 'Size of arguments', 'A larger call is refused.'],
    ['argumentDepth', 'Depth of arguments', 'Levels of objects and lists.'],
    ['resultTextBytes', 'Text in a result', 'The rest is cut, with a notice.'],
    ['resultMediaBytes', 'Media in a result', 'Images, audio and files.'],
  ],
  'In the sandbox': [
    ['sandboxMs', 'Running time', 'For a tool that sets no time limit of its own.'],
    ['sandboxHeapBytes', 'Memory', 'The heap of one call. Applies after a restart.'],
    ['consoleLines', 'Console lines', 'Later ones are dropped.'],
    ['fetches', 'Fetches', 'In one call.'],
    ['fetchBytes', 'Size of a fetch', 'Request or response, after decompression.'],
    ['redirects', 'Redirects', 'The most that one fetch follows.'],
    ['fileReadBytes', 'Size of a file', 'The largest file that a tool can read.'],
  ],
  Approvals: [
    ['waitingApprovals', 'Waiting approvals', 'For each agent. Further calls are refused.'],
    [
      'clientAnswerMs',
      'Answer from a client',
      'How long to wait when a server asks the client a question. Applies after a restart.',
    ],
  ],
};

export function LimitsSection() {
  return (
    <SectionForm section="limits">
      {(editing) => (
        <>
          {Object.entries(GROUPS).map(([title, limits]) => (
            <AmountRows key={title} title={title}>
              {limits.map((words) => (
                <LimitRow key={words[0]} words={words} {...editing} />
              ))}
            </AmountRows>
          ))}
          <SharedStoreFields {...editing} />
          <p className="text-xs text-faint">
            Rate limits are set for each agent, under{' '}
            <a className="link" href={hrefOf('agents')}>
              Agents
            </a>
            .
          </p>
        </>
      )}
    </SectionForm>
  );
}

function LimitRow({
  words: [name, label, hint],
  value,
  saved,
  edit,
  problems,
}: { words: Words } & Editing<SettingValues['limits']>) {
  const inForce = useQuery(trpc.settings.inForce.queryOptions()).data?.limits[name];
  const { unit, needsRestart } = LIMIT_RANGES[name];
  const usual = DEFAULT_LIMITS[name];
  const problem = problems.find(({ path }) => path[0] === name);

  function set(amount: number) {
    const { [name]: _, ...others } = value;
    const limit = unit ? Math.round(amount * unitSizeOf(name)) : amount;
    edit(limit === usual ? others : { ...others, [name]: limit });
  }

  return (
    <AmountRow
      label={label}
      hint={value[name] === undefined ? hint : `${hint} The default is ${describeLimit(name, usual)}.`}
      error={problem && `It ${problem.message}.`}
      value={Number(((value[name] ?? usual) / unitSizeOf(name)).toFixed(2))}
      unit={unit}
      onChange={set}
    >
      {needsRestart && inForce !== undefined && inForce !== (saved[name] ?? usual) && (
        <Badge tone="warn">{describeLimit(name, inForce)} until a restart</Badge>
      )}
    </AmountRow>
  );
}
