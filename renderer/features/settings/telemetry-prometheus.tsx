import { useMutation } from '@tanstack/react-query';
import type { TelemetryStatus } from '#shared/telemetry-views.ts';
import { queryClient, trpc } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { CopyButton } from '../../ui/copy-button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { Section } from '../../ui/section.tsx';

const onSuccess = () => queryClient.invalidateQueries({ queryKey: trpc.telemetry.status.queryKey() });

export function Prometheus({ prometheus, metricsUrl }: TelemetryStatus) {
  const make = useMutation(trpc.telemetry.makeMetricsToken.mutationOptions({ onSuccess, gcTime: 0 }));
  const remove = useMutation(trpc.telemetry.removeMetricsToken.mutationOptions({ onSuccess }));
  return (
    <Section title="Prometheus">
      <div className="flex items-center gap-2 rounded-lg border px-3.5 py-2">
        <div className="min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <span className="font-mono text-xs">{metricsUrl}</span>
            {prometheus ? <Badge tone="ok">On</Badge> : <Badge>Off</Badge>}
          </div>
          <p className="mt-0.5 text-xs text-faint">
            {!prometheus && 'Needs its own token. An agent’s token does not work here.'}
            {prometheus?.lastScrapedAt === null && 'Not scraped yet.'}
            {typeof prometheus?.lastScrapedAt === 'number' && (
              <>
                Last scraped <RelativeTime at={prometheus.lastScrapedAt} />.
              </>
            )}
          </p>
        </div>
        <Button busy={make.isPending} onClick={() => make.mutate()}>
          {prometheus ? 'Replace the token' : 'Create a token'}
        </Button>
        {prometheus && (
          <Button variant="danger" busy={remove.isPending} onClick={() => remove.mutate()}>
            Turn off
          </Button>
        )}
      </div>
      {make.data && (
        <Dialog
          staysOnOutsideClick
          onClose={() => make.reset()}
          title="The token for /metrics"
          description="Copy it now. Gatehouse keeps only its hash, and cannot show it again."
          footer={
            <>
              <CopyButton prominent text={make.data.token} label="Copy the token" />
              <Button onClick={() => make.reset()}>Done</Button>
            </>
          }
        >
          <code className="block rounded-lg border bg-sunken px-3 py-2.5 font-mono text-xs wrap-anywhere select-all">
            {make.data.token}
          </code>
          <p className="mt-2 text-xs text-faint">
            Prometheus sends it as a bearer token: save it in a file, and name that in the job’s{' '}
            <span className="font-mono">authorization.credentials_file</span>.
          </p>
        </Dialog>
      )}
    </Section>
  );
}
