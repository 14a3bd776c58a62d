import { useQuery } from '@tanstack/react-query';
import { create } from 'zustand';
import type { ApprovalView, ConsentView } from '#shared/approval-views.ts';
import { trpc } from '../../api/client.ts';

/** What a person is asked about: an agent's call, or a command from a terminal. */
export type Question = ({ kind: 'call' } & ApprovalView) | ({ kind: 'command' } & ConsentView);

/** All that waits for an answer, oldest first. */
export function useWaiting(): Question[] {
  const { data: approvals = [] } = useQuery(trpc.approvals.list.queryOptions());
  const { data: consents = [] } = useQuery(trpc.consents.list.queryOptions());
  return [
    ...approvals
      .filter(({ state }) => state === 'waiting')
      .map((view) => ({ kind: 'call' as const, ...view })),
    ...consents.map((view) => ({ kind: 'command' as const, ...view })),
  ].toSorted((a, b) => a.askedAt - b.askedAt);
}

/** Calls that are approved, and wait for their agent to come back. */
export function useApprovedNotRun(): ApprovalView[] {
  const { data: approvals = [] } = useQuery(trpc.approvals.list.queryOptions());
  return approvals.filter(({ state }) => state === 'approved');
}

export const usePromptChoice = create<{ putOff: string[]; picked: string | null }>(() => ({
  putOff: [],
  picked: null,
}));

/** Closes the prompt until something new is asked. */
export function putOff(questions: Question[]): void {
  usePromptChoice.setState({ putOff: questions.map(({ id }) => id), picked: null });
}

/** Brings back all that was put off, starting with `picked`. */
export function showPrompt(picked: string | null = null): void {
  usePromptChoice.setState({ putOff: [], picked });
}
