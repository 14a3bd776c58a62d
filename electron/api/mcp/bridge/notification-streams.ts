import { setTimeout as delay } from 'node:timers/promises';
import { fieldsOf, type Json } from '../../../base/json.ts';
import { UserError } from '../../../base/user-error.ts';
import type { HostConnection, Sending } from './host-connection.ts';
import type { HostLink } from './host-link.ts';
import type { HostQuestions } from './host-questions.ts';
import { isAnswer, notification, readMessages, type Tell } from './messages.ts';
import type { Session } from './session.ts';

const WATCH_MS = 500;
const AFTER_REFUSAL_MS = 5000;

interface StreamParts {
  link: HostLink;
  session: Session;
  questions: HostQuestions;
  tell: Tell;
}

/** The stream on which a 2025 session hears of changes, on this host and each after it. */
export async function followSession({ link, session, questions, tell }: StreamParts, signal: AbortSignal) {
  await keepOpen(link, signal, async (connection, afterGap) => {
    const opening = connection.send(null, { method: 'GET', signal });
    // The host may send no headers until it has something to say.
    const early = await Promise.race([opening, delay(WATCH_MS, undefined, { ref: false })]);
    if (afterGap && (early?.statusCode ?? 200) === 200) session.catchUp().forEach(tell);
    const response = await opening;
    await readMessages(response, (message) => {
      if (!isAnswer(message)) questions.relay(message, connection, response);
    });
    questions.withdrawFrom(response);
    if (response.statusCode !== 200) throw new UserError('The stream was refused.');
  });
}

/** A 2026 client's `subscriptions/listen`, which to the client is one stream however many hosts serve it. */
export async function followListen(
  { link, tell }: StreamParts,
  request: Json,
  sending: Sending & { signal: AbortSignal },
): Promise<void> {
  let state = 'new' as 'new' | 'acknowledged' | 'refused';
  async function listen(connection: HostConnection): Promise<void> {
    await readMessages(await connection.send(request, sending), (message) => {
      if (isAnswer(message)) {
        // A host ends the stream with an answer when it stops.
        if (state !== 'new') return;
        state = 'refused';
        tell({ ...message, id: request.id });
      } else if (message.method !== 'notifications/subscriptions/acknowledged') tell(message);
      else if (state === 'acknowledged') catchUp(message).forEach(tell);
      else {
        state = 'acknowledged';
        tell(message);
      }
    });
  }
  await link.withHost(listen, sending.signal);
  if (state !== 'refused') await keepOpen(link, sending.signal, listen);
}

function catchUp({ params }: Json): Json[] {
  const { _meta, notifications } = fieldsOf(params);
  const wanted = fieldsOf(notifications);
  return [
    ...['tools', 'prompts', 'resources']
      .filter((list) => wanted[`${list}ListChanged`] === true)
      .map((list) => notification(`${list}/list_changed`, { _meta })),
    ...[wanted.resourceSubscriptions ?? []]
      .flat()
      .map((uri) => notification('resources/updated', { _meta, uri })),
  ];
}

/** Waits for a host and never starts one: the user may have quit it. */
async function keepOpen(
  link: HostLink,
  signal: AbortSignal,
  stream: (connection: HostConnection, afterGap: boolean) => Promise<void>,
): Promise<void> {
  for (let tries = 0; !signal.aborted; tries++) {
    const failure = await link
      .ifRunning((connection) => stream(connection, tries > 0))
      .catch((error: unknown) => error);
    await delay(failure instanceof UserError ? AFTER_REFUSAL_MS : WATCH_MS, undefined, { ref: false });
  }
}
