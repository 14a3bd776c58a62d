import { useQuery } from '@tanstack/react-query';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { trpc } from '../../api/client.ts';
import { CopyButton } from '../../ui/copy-button.tsx';
import { Facts } from '../../ui/facts.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { RiskReasons } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { Section } from '../../ui/section.tsx';
import { useClock } from '../../ui/time.ts';
import { SignInButton } from './sign-in-button.tsx';

/** Output raises no live event, since a chatty server would keep every window busy. */
const OUTPUT_EVERY_MS = 1500;

export function StatusPanel({ server }: { server: ServerView }) {
  const { name, status, target, config } = server;
  const local = config.launch.transport === 'stdio';
  const { oauthScopes, serverInfo, retryAt } = status;
  const maySignIn = !local && status.state === 'connected';
  return (
    <div className="flex h-full flex-col gap-4 p-4">
      <Facts
        facts={{
          [local ? 'Command' : 'URL']: <SafeText text={target} className="font-mono text-xs" />,
          'Reported name': serverInfo && <SafeText text={serverInfo} />,
          Protocol: status.protocolVersion && <SafeText text={status.protocolVersion} />,
          'Signed in': oauthScopes && <SafeText text={oauthScopes.join(', ') || 'With no named scope'} />,
          'Next try': retryAt !== null && <NextTry at={retryAt} />,
          Level: <RiskReasons reasons={server.reasons} />,
        }}
      />
      {maySignIn && oauthScopes === null && <SignInButton name={name} />}
      {status.state === 'connected' && server.tools.length === 0 && (
        <p className="text-soft">It offers no tools.</p>
      )}
      {local && <Output name={name} />}
    </div>
  );
}

function NextTry({ at }: { at: number }) {
  return useClock((now) => (at > now ? `In ${Math.ceil((at - now) / 1000)} s` : 'Now'));
}

function Output({ name }: { name: string }) {
  const stderr = useQuery(
    trpc.servers.stderr.queryOptions({ name }, { staleTime: 0, refetchInterval: OUTPUT_EVERY_MS }),
  );
  const text = stderr.data;
  return (
    <Section
      title="Its stderr, with secrets masked"
      actions={text && <CopyButton text={text} label="Copy the output" />}
    >
      <LoadFailure query={stderr} />
      {/* Reversed, so that it stays at the newest line until the reader scrolls up. */}
      <ScrollArea
        label="Output"
        className="flex max-h-[50vh] flex-col-reverse rounded-lg border bg-sunken px-3 py-2"
      >
        <pre className="font-mono text-xs/5 whitespace-pre-wrap wrap-anywhere">
          {text ? (
            <SafeText text={text} />
          ) : (
            <span className="font-sans text-faint">It has written nothing.</span>
          )}
        </pre>
      </ScrollArea>
    </Section>
  );
}
