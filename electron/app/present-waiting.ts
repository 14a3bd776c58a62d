import { describeRisk } from '#shared/levels.ts';
import { revealHidden } from '#shared/visible-text.ts';
import type { Changes } from '../base/changes.ts';
import type { Presenter, WaitingItem } from '../base/presenter.ts';
import { sha256 } from '../base/tokens.ts';
import { logFailure } from '../base/user-error.ts';
import type { Consents } from '../state/approvals/consents.ts';
import type { Inbox } from '../state/approvals/inbox.ts';
import type { ServerQuestions } from '../tools/servers/server-questions.ts';
import type { Servers } from '../tools/servers/servers.ts';
import type { UpstreamServer } from '../tools/servers/upstream-server.ts';

const SWEEP_EVERY_MS = 1000;

interface WaitingInputs {
  inbox: Inbox;
  consents: Consents;
  questions: ServerQuestions;
  servers: Servers;
  changes: Changes;
}

/** Keeps the presenter told of what waits for a person. Returns the function that stops it. */
export function presentWaiting(inputs: WaitingInputs, presenter: Presenter): () => void {
  let shown = '';
  const present = () => {
    try {
      const waiting = waitingItemsOf(inputs);
      const ids = waiting.map(({ id }) => id).join();
      if (ids !== shown) presenter.showWaiting(waiting);
      shown = ids;
    } catch (error) {
      logFailure('update its notifications', error);
    }
  };
  // Reading the inbox also expires what is overdue in it.
  const timer = setInterval(present, SWEEP_EVERY_MS);
  const stopListening = inputs.changes.listen(['approvals', 'servers'], () => queueMicrotask(present));
  return () => {
    clearInterval(timer);
    stopListening();
  };
}

function waitingItemsOf({ inbox, consents, questions, servers }: WaitingInputs): WaitingItem[] {
  return [
    ...inbox.waiting().map(({ id, toolName, question, host, change }) => ({
      id,
      title: `${question.agent} wants to ${change ? 'change protected files' : host ? `connect to ${host}` : `run ${toolName}`}`,
      body: `${describeRisk(question.risk)}. It waits for your answer.`,
    })),
    ...consents
      .views()
      .map(({ id, title }) => ({ id, title: 'A terminal command needs approval', body: title })),
    ...questions.views().map(({ id, server }) => ({
      id,
      title: `The server ${server} has a question`,
      body: 'It is not a request for approval.',
    })),
    ...servers.all().flatMap(changeNoticeOf),
  ].map(({ id, title, body }) => ({ id, title: revealHidden(title), body: revealHidden(body) }));
}

function changeNoticeOf(server: UpstreamServer): WaitingItem[] {
  const { parts, tools } = server.review();
  const changed = [...parts, ...tools].filter(({ state }) => state === 'AWAITING_REREVIEW');
  if (changed.length === 0 || !server.record.enabled) return [];
  // By name, so that a server which rewrites one tool over and over raises one notification.
  const id = sha256([server.name, ...changed.map(({ name }) => name)].join());
  const count = changed.length === 1 ? 'One definition is' : `${changed.length} definitions are`;
  return [
    {
      id,
      title: `The server ${server.name} changed what you accepted`,
      body: `${count} withheld until you review the change.`,
    },
  ];
}
