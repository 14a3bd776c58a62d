import { useQuery } from '@tanstack/react-query';
import { MOST_TERMS, TEST_RUN_AGENT, type AuditFilter } from '#shared/audit-entries.ts';
import { LEVEL_NAMES } from '#shared/levels.ts';
import { agentOfChat } from '#shared/playground-agent.ts';
import { trpc } from '../../api/client.ts';
import { useAgentWords } from '../agents/use-agent-words.ts';
import { CUT_NAME, OUTCOME_NAMES, SIGNAL_NAMES } from './audit-words.ts';

/** Words that the list shows, and the part of a row's JSON that they stand for. */
type Label = [shown: string, stored: string];

const labelsOf = (field: string, names: Record<string, string>): Label[] =>
  Object.entries(names).map(([value, shown]) => [shown, `"${field}":${JSON.stringify(value)}`]);

const LABELS: Label[] = [
  ...labelsOf('outcome', OUTCOME_NAMES),
  ...labelsOf('signal', SIGNAL_NAMES),
  ...labelsOf('inherent', LEVEL_NAMES),
  ...labelsOf('type', { policy: 'Change', approval: 'asked for approval, to connect, to change' }),
  [CUT_NAME, '"isCut":true'],
  ['and got an allowance', '"allowanceId":'],
  ['The server', '"agent":"(server '],
];

/** The filter as the host takes it. A row must have each word or quoted phrase, as it is stored or as it is shown. */
export function useSoughtFilter({ text = '', ...filter }: AuditFilter): AuditFilter {
  const { data: chats = [] } = useQuery(trpc.playground.chats.queryOptions());
  const agentWords = useAgentWords();
  const callers = [TEST_RUN_AGENT, ...chats.map(({ id }) => agentOfChat(id))];
  const labels = [
    ...LABELS,
    ...labelsOf('agent', Object.fromEntries(callers.map((name) => [name, agentWords(name)]))),
  ];
  const terms = termsIn(text).map((term) => {
    const meant = labels.filter(([shown]) => startsWordOf(shown, term)).map(([, stored]) => stored);
    // The list shows arguments as JSON, and the details show them as they are.
    return [...new Set([term, JSON.stringify(term).slice(1, -1), ...meant])].slice(0, MOST_TERMS);
  });
  return terms.length > 0 ? { ...filter, terms } : filter;
}

function termsIn(text: string): string[] {
  return Array.from(
    text.matchAll(/["“]((?:\\"|[^"“”])+)["”]?[,:]?|\S+/g),
    ([word, phrase]) => phrase ?? word.replace(/(?<=.)[,:]$/, ''),
  ).slice(0, MOST_TERMS);
}

function startsWordOf(label: string, term: string): boolean {
  const spaced = (text: string) => ` ${text.toLowerCase().replaceAll(/[-“”]/g, ' ')}`.replaceAll(/ +/g, ' ');
  return spaced(term) !== ' ' && spaced(label).includes(spaced(term));
}
