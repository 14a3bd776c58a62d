import type { QueryKey } from '@tanstack/react-query';
import type { Topic } from '#shared/live-topics.ts';
import { api, queryClient, trpc } from './client.ts';
import { useSession } from './session.ts';

const RETRY_MS = 2000;
/** The first new row shows at once. While more keep coming, lists and charts are redrawn about once a second. */
const AUDIT_REST_MS = 800;

const STALE_AFTER: Record<Topic, QueryKey[]> = {
  tools: [
    trpc.tools.pathKey(),
    trpc.secrets.pathKey(),
    trpc.playground.tools.pathKey(),
    trpc.agents.reach.pathKey(),
  ],
  servers: [
    trpc.servers.pathKey(),
    trpc.secrets.pathKey(),
    trpc.playground.tools.pathKey(),
    trpc.agents.reach.pathKey(),
  ],
  agents: [
    trpc.agents.pathKey(),
    trpc.pause.pathKey(),
    trpc.playground.chats.pathKey(),
    trpc.issuer.pathKey(),
    trpc.connect.clients.pathKey(),
    trpc.connect.hooks.pathKey(),
    trpc.connect.plan.pathKey(),
    trpc.tools.reach.pathKey(),
    trpc.servers.get.pathKey(),
    trpc.servers.forecast.pathKey(),
  ],
  settings: [trpc.settings.pathKey(), trpc.secrets.pathKey()],
  playground: [trpc.playground.chats.pathKey(), trpc.providers.list.pathKey()],
  rules: [trpc.rules.pathKey()],
  secrets: [trpc.secrets.pathKey()],
  changes: [trpc.changes.pathKey()],
  approvals: [
    trpc.approvals.list.pathKey(),
    trpc.approvals.allowances.pathKey(),
    trpc.approvals.isCovered.pathKey(),
    trpc.consents.pathKey(),
  ],
  audit: [
    trpc.audit.pathKey(),
    trpc.safety.pathKey(),
    trpc.approvals.history.pathKey(),
    trpc.rules.history.pathKey(),
    trpc.agents.list.pathKey(),
  ],
};

/** They rest on every kind of policy, and are too dear to ask for after each call. */
const AFTER_POLICY = [trpc.coverage.pathKey(), trpc.host.problems.pathKey()];

/** Asks again for whatever the host says has changed, until the returned function is called. */
export function followHost(): () => void {
  let retry: ReturnType<typeof setTimeout> | undefined;
  let subscription = subscribe();

  function subscribe() {
    return api.events.subscribe(undefined, {
      onData(topics) {
        useSession.setState({ reachable: true });
        for (const topic of topics)
          for (const queryKey of STALE_AFTER[topic]) refresh(queryKey, topic === 'audit' ? AUDIT_REST_MS : 0);
        if (topics.some((topic) => topic !== 'audit' && topic !== 'changes'))
          for (const queryKey of AFTER_POLICY) refresh(queryKey);
      },
      onConnectionStateChange({ error }) {
        if (error) useSession.setState({ reachable: false });
      },
      onError: subscribeAgain,
      onStopped: subscribeAgain,
    });
  }

  function subscribeAgain() {
    useSession.setState({ reachable: false });
    clearTimeout(retry);
    retry = setTimeout(() => (subscription = subscribe()), RETRY_MS);
  }

  return () => {
    subscription.unsubscribe();
    clearTimeout(retry);
  };
}

/** Keys that are being fetched again, and whether they changed once more meanwhile. */
const refreshing = new Map<QueryKey, boolean>();

// Restarting a fetch at every event would show nothing new while an agent is busy, and joining
// a fetch under way could miss the change. So each waits for the one before it.
function refresh(queryKey: QueryKey, restMs = 0): void {
  if (refreshing.has(queryKey)) {
    refreshing.set(queryKey, true);
    return;
  }
  const underWay = queryClient.getQueryCache().findAll({ queryKey, fetchStatus: 'fetching' });
  refreshing.set(queryKey, underWay.length > 0);
  void Promise.allSettled([
    queryClient.invalidateQueries({ queryKey }, { cancelRefetch: false }),
    // That does not wait for the fetch of a screen that was left, so without these this would loop and freeze the window.
    ...underWay.flatMap(({ promise }) => promise ?? []),
  ]).finally(async () => {
    if (restMs > 0) await new Promise((resolve) => setTimeout(resolve, restMs));
    const changedAgain = refreshing.get(queryKey);
    refreshing.delete(queryKey);
    if (changedAgain) refresh(queryKey, restMs);
  });
}
