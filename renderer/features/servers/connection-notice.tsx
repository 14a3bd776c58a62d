import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { secretNameProblem } from '#shared/secret-names.ts';
import type { ServerSummary } from '#shared/upstream/server-views.ts';
import { describeCrashes, describeProgress } from '#shared/upstream/status-text.ts';
import { trpc } from '../../api/client.ts';
import { navigate } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { describeMoment, useClock } from '../../ui/time.ts';
import { SecretDialog } from '../secrets/secret-dialog.tsx';
import { serverHref } from './addresses.ts';
import { showServer } from './server-queries.ts';
import { SignInButton } from './sign-in-button.tsx';

/** How the host words a `${NAME}` with no value, for a terminal. */
const UNSET_REFERENCE = /^"[^"]+" cannot be started: (\w+) has no value\. Set it with/;

interface NoticeProps {
  server: ServerSummary;
  className?: string | undefined;
}

/** What keeps a server from connecting, and how to fix it. */
export function ConnectionNotice({ server, className }: NoticeProps) {
  const restart = useMutation(trpc.servers.restart.mutationOptions({ onSuccess: showServer }));
  const retry = () => restart.mutate({ name: server.name });
  const [secret, setSecret] = useState<string>();
  return (
    <>
      <Obstacle
        server={server}
        className={className}
        retrying={restart.isPending}
        onRetry={retry}
        onSet={setSecret}
      />
      {/* Apart from the notice, which goes away if an automatic try works. */}
      {secret && (
        <SecretDialog
          name={secret}
          secrets={[]}
          onClose={() => {
            setSecret(undefined);
            retry();
          }}
        />
      )}
    </>
  );
}

interface ObstacleProps extends NoticeProps {
  retrying: boolean;
  onRetry: () => void;
  onSet: (secret: string) => void;
}

function Obstacle({
  server: { name, enabled, status, denials },
  className,
  retrying,
  onRetry,
  onSet,
}: ObstacleProps) {
  const progress = useClock((now) => describeProgress(status, now));
  if (!enabled) {
    return <Notice className={className}>It is disabled, so no agent can use it.</Notice>;
  }
  if (status.state === 'needs-sign-in') {
    return (
      <Notice
        tone="warn"
        className={className}
        title="It needs you to sign in"
        action={<SignInButton primary name={name} />}
      >
        <SafeText text={status.detail.includes('gatehouse server login') ? '' : status.detail} /> Its own page
        opens in your browser. The token stays in the vault, and no agent sees it.
      </Notice>
    );
  }
  const restart = (
    <Button size="sm" busy={retrying} onClick={onRetry}>
      Restart
    </Button>
  );
  if (status.state === 'unresponsive') {
    return (
      <Notice tone="warn" className={className} title="It is not responding" action={restart}>
        <SafeText text={status.detail} />
      </Notice>
    );
  }
  if (status.state !== 'failed') {
    if (progress) return <Notice className={className}>{progress}</Notice>;
    if (!status.lastCrash) return null;
    const { at, count, detail } = status.lastCrash;
    const title = `It ${describeCrashes(count)} on ${describeMoment(at)}, and was restarted`;
    return (
      <Notice tone="warn" className={className} title={title}>
        <SafeText text={detail} className="line-clamp-4" />
      </Notice>
    );
  }
  const unset = UNSET_REFERENCE.exec(status.detail)?.[1];
  const actions = (
    <>
      {unset && !secretNameProblem(unset) && (
        <Button size="sm" variant="primary" onClick={() => onSet(unset)}>
          Set {unset}
        </Button>
      )}
      {denials.length > 0 && (
        <Button size="sm" variant="primary" onClick={() => navigate(serverHref(name, 'sandbox'))}>
          See what was denied
        </Button>
      )}
      <Button size="sm" onClick={() => navigate(serverHref(name, 'settings'))}>
        Edit settings
      </Button>
      <Button size="sm" busy={retrying} onClick={onRetry}>
        Try again
      </Button>
    </>
  );
  return (
    <Notice tone="danger" className={className} title="It is not connected" action={actions}>
      <SafeText
        text={
          unset ? `It needs ${unset}, which is neither in the vault nor in your login shell.` : status.detail
        }
        className="line-clamp-4 whitespace-pre-wrap"
      />
      {/* An alert is read out again at each change. */}
      <div aria-live="off">{progress}</div>
    </Notice>
  );
}
