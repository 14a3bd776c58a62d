import { MutationCache, QueryClient, replaceEqualDeep } from '@tanstack/react-query';
import { createTRPCClient, httpBatchLink, httpLink, httpSubscriptionLink, splitLink } from '@trpc/client';
import { createTRPCOptionsProxy } from '@trpc/tanstack-react-query';
import { EventSource } from 'eventsource';
import { exactNumbersIn, withExactJson } from '#shared/exact-json.ts';
import type { ControlRouter } from '../../electron/api/control/router.ts';
import { toast } from '../ui/toast.tsx';
import { fetchSignedIn } from './session.ts';

const url = '/api/trpc';
const fetch = (...request: Parameters<typeof fetchSignedIn>) => fetchSignedIn(...request).then(withExactJson);

/** For one-off calls: `await api.audit.verify.mutate()`. */
export const api = createTRPCClient<ControlRouter>({
  links: [
    splitLink({
      condition: ({ type }) => type === 'subscription',
      // The browser's own EventSource cannot send the Authorization header.
      true: httpSubscriptionLink({ url, EventSource, eventSourceOptions: { fetch: fetchSignedIn } }),
      false: splitLink({
        condition: ({ type }) => type === 'query',
        true: httpBatchLink({ url, fetch, methodOverride: 'POST' }),
        // A mutation can wait long, and must not hold up others in a batch.
        false: httpLink({ url, fetch }),
      }),
    }),
  ],
});

/** The library's own copy would turn an exact number into an object, and lose a key named `__proto__`. */
function structuralSharing(before: unknown, after: unknown): unknown {
  const isPlain =
    exactNumbersIn([before, after]).length === 0 && !JSON.stringify([after]).includes('"__proto__"');
  return isPlain ? replaceEqualDeep(before, after) : after;
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // Live events say when an answer is stale, and the host is reachable with no network at all.
    queries: { staleTime: Infinity, retry: false, networkMode: 'always', structuralSharing },
    mutations: { networkMode: 'always' },
  },
  mutationCache: new MutationCache({
    onError(error, _input, _context, { options, meta }) {
      if (!options.onError && !meta?.showsOwnError) toast.error(error.message);
    },
  }),
});

/**
 * For hooks: `useQuery(trpc.tools.list.queryOptions())`. A failed mutation shows a toast,
 * unless it has an `onError` or `meta: { showsOwnError: true }`.
 */
export const trpc = createTRPCOptionsProxy<ControlRouter>({ client: api, queryClient });
