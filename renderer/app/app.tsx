import { QueryClientProvider } from '@tanstack/react-query';
import { Tooltip } from 'radix-ui';
import { queryClient } from '../api/client.ts';
import { useOtherTabs } from '../api/other-tabs.ts';
import { useSession } from '../api/session.ts';
import { CopyButton } from '../ui/copy-button.tsx';
import { Toasts } from '../ui/toast.tsx';
import { Frame } from './frame.tsx';
import { Logo } from './logo.tsx';

export function App() {
  const secret = useSession((session) => session.secret);
  return (
    <QueryClientProvider client={queryClient}>
      <Tooltip.Provider delayDuration={300}>
        {secret ? <Frame /> : <SignedOut />}
        <Toasts />
      </Tooltip.Provider>
    </QueryClientProvider>
  );
}

const COMMAND = 'gatehouse open';

const WORDS = {
  'no-link': ['You are signed out', 'You need a sign-in link from Gatehouse to use this window.'],
  'spent-link': ['This link no longer works', 'A sign-in link works once, and only for a few minutes.'],
  ended: ['You are signed out', 'Gatehouse was restarted, which signs every window out.'],
  waiting: ['Confirm in your other tab', 'Gatehouse is open in another tab, which can sign this one in.'],
  unreachable: ['Gatehouse is not responding', 'This page keeps trying. Check that Gatehouse is running.'],
};

function SignedOut() {
  const cause = useSession(({ lack, reachable }) =>
    lack === 'starting' && !reachable ? 'unreachable' : lack,
  );
  const isWaiting = useOtherTabs((tabs) => tabs.isWaiting);
  if (cause === 'starting') return null;
  const [title, explanation] = WORDS[isWaiting ? 'waiting' : cause];
  return (
    <main className="flex h-full flex-col items-center justify-center px-6 pb-16 text-center">
      <Logo className="size-9" />
      <h1 className="mt-5 text-lg font-semibold tracking-tight">{title}</h1>
      <p className="mt-1 max-w-sm text-soft">
        {explanation}
        <br />
        For a new link, run this in a terminal:
      </p>
      <div className="mt-5 flex items-center gap-6 rounded-lg border bg-surface py-1.5 pr-1.5 pl-3">
        <code>{COMMAND}</code>
        <CopyButton text={COMMAND} label="Copy the command" />
      </div>
    </main>
  );
}
