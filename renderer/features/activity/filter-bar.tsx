import { useQuery } from '@tanstack/react-query';
import { X } from 'lucide-react';
import {
  auditFilterSchema,
  OUTCOMES,
  SIGNALS,
  TEST_RUN_AGENT,
  type AuditFilter,
} from '#shared/audit-entries.ts';
import { LEVEL_NAMES, LEVELS } from '#shared/levels.ts';
import { agentOfChat } from '#shared/playground-agent.ts';
import { trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { SearchInput } from '../../ui/input.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Select } from '../../ui/select.tsx';
import { describeMoment } from '../../ui/time.ts';
import { useAgentWords } from '../agents/use-agent-words.ts';
import { DECISION_NAMES, OUTCOME_NAMES, SIGNAL_NAMES } from './audit-words.ts';
import { EXACT_FILTERS, type ExactFilter } from './filter-link.tsx';
import { OUTCOME_GROUPS } from './outcome-groups.ts';

const HOUR = 3_600_000;
const LONGEST_SEARCH = auditFilterSchema.shape.text.unwrap().maxLength ?? undefined;

type Pill = [text: string | false | 0 | undefined, without: AuditFilter];
type Choice<Value> = [label: string, value: Value];

const TYPES: Choice<AuditFilter['types']>[] = [
  ['Calls', ['call']],
  ['Approvals', ['approval']],
  ['Signals', ['signal']],
  ['Changes', ['policy']],
];

const OUTCOME_CHOICES: Choice<AuditFilter['outcomes']>[] = [
  ...OUTCOME_GROUPS.filter(({ outcomes }) => outcomes.length > 1).map(
    ({ name, outcomes }): Choice<typeof outcomes> => [`All ${name.toLowerCase()}`, outcomes],
  ),
  ...OUTCOMES.map((outcome): Choice<AuditFilter['outcomes']> => [OUTCOME_NAMES[outcome], [outcome]]),
];

/** Each of these belongs to one type of row, and would leave nothing of another. */
const ANY_KIND: AuditFilter = {
  outcomes: undefined,
  signal: undefined,
  signals: undefined,
  decisions: undefined,
};

const PERIODS = [
  { value: '1', label: 'Last hour' },
  { value: '24', label: 'Last 24 hours' },
  { value: '168', label: 'Last 7 days' },
  { value: '720', label: 'Last 30 days' },
];

export function FilterBar({
  filter,
  onChange,
}: {
  filter: AuditFilter;
  onChange: (filter: AuditFilter) => void;
}) {
  const { data: agents = [] } = useQuery(trpc.agents.list.queryOptions());
  const { data: chats = [] } = useQuery(trpc.playground.chats.queryOptions());
  const agentWords = useAgentWords();
  const callers = new Set([
    ...agents.map(({ name }) => name),
    TEST_RUN_AGENT,
    ...chats.map(({ id }) => agentOfChat(id)),
  ]);
  if (filter.agent) callers.add(filter.agent);
  const set = (change: AuditFilter) => onChange({ ...filter, ...change });
  const { since, until, signals, decisions, agentsOnly } = filter;
  const pills: Pill[] = [
    [since && `Since ${describeMoment(since)}`, { since: undefined }],
    [until && `Until ${describeMoment(until)}`, { until: undefined }],
    ...(Object.keys(EXACT_FILTERS) as ExactFilter[]).map((by): Pill => [
      filter[by] && `${EXACT_FILTERS[by]}: ${filter[by]}`,
      { [by]: undefined },
    ]),
    [signals?.map((signal) => SIGNAL_NAMES[signal]).join(', '), { signals: undefined }],
    [decisions?.map((decision) => DECISION_NAMES[decision]).join(', '), { decisions: undefined }],
    [agentsOnly && 'No test runs', { agentsOnly: undefined }],
  ];

  return (
    <div role="search" className="flex shrink-0 flex-wrap items-center gap-1.5 border-b px-3 py-2">
      <SearchInput
        label="Search activity"
        maxLength={LONGEST_SEARCH}
        value={filter.text ?? ''}
        onChange={(event) => set({ text: event.target.value })}
        className="max-w-72 flex-1 basis-40"
      />
      <Narrow
        by="Type"
        choices={TYPES}
        value={filter.types}
        onChange={(types) => set({ types, ...ANY_KIND })}
      />
      {filter.signal || String(filter.types) === 'signal' ? (
        <Narrow
          by="Signal"
          choices={SIGNALS.map((signal) => [SIGNAL_NAMES[signal], signal])}
          value={filter.signal}
          onChange={(signal) => set({ ...ANY_KIND, signal })}
        />
      ) : (
        <Narrow
          by="Outcome"
          choices={OUTCOME_CHOICES}
          value={filter.outcomes}
          onChange={(outcomes) => set({ ...ANY_KIND, outcomes })}
        />
      )}
      <Narrow
        by="Level"
        choices={LEVELS.map((level) => [`${level} ${LEVEL_NAMES[level]}`, level])}
        value={filter.inherent}
        onChange={(inherent) => set({ inherent })}
      />
      <Narrow
        by="Agent"
        choices={[...callers].map((name) => [agentWords(name), name])}
        value={filter.agent}
        onChange={(agent) => set({ agent })}
      />
      {!since && (
        <Select
          label="Time"
          placeholder="Time"
          value=""
          options={PERIODS}
          onChange={(hours) => set({ since: Date.now() - Number(hours) * HOUR })}
        />
      )}
      {pills.map(
        ([text, without], index) =>
          text && (
            <Button
              key={index}
              title="Remove this filter"
              className="max-w-64 font-normal"
              onClick={() => set(without)}
            >
              <SafeText text={text} className="truncate" />
              <X className="text-faint" />
            </Button>
          ),
      )}
      {Object.values(filter).some(Boolean) && (
        <Button variant="ghost" onClick={() => onChange({})}>
          Clear
        </Button>
      )}
    </div>
  );
}

interface NarrowProps<Value> {
  by: string;
  choices: Choice<Value>[];
  value: Value | undefined;
  onChange: (value: Value | undefined) => void;
}

const ANY = '*';

function Narrow<Value extends string | string[] | undefined>({
  by,
  choices,
  value,
  onChange,
}: NarrowProps<Value>) {
  const current = String(value ?? '');
  const options = choices.map(([label, each]) => ({ value: String(each), label: <SafeText text={label} /> }));
  // A link can name what is not on offer, such as an agent that has been removed.
  if (current && !options.some((option) => option.value === current))
    options.push({ value: current, label: <SafeText text={current} /> });
  return (
    <Select
      label={by}
      placeholder={by}
      value={current}
      options={[{ value: ANY, label: `Any ${by.toLowerCase()}` }, ...options]}
      onChange={(picked) => onChange(choices.find(([, each]) => String(each) === picked)?.[1])}
      className="max-w-44"
    />
  );
}
