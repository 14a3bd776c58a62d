import { useMutation } from '@tanstack/react-query';
import { Send } from 'lucide-react';
import { useState } from 'react';
import type { Delivery } from '#shared/telemetry-views.ts';
import { trpc } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Section } from '../../ui/section.tsx';

export function Deliveries({ deliveries }: { deliveries: Delivery[] }) {
  const test = useMutation(trpc.telemetry.sendTest.mutationOptions());
  const [wasFailing, setWasFailing] = useState(false);
  const isFailing = deliveries.some(({ problem }) => problem !== null);
  return (
    <Section
      title="Export"
      actions={
        <Button
          size="sm"
          icon={Send}
          busy={test.isPending}
          onClick={() => {
            setWasFailing(isFailing);
            test.mutate();
          }}
        >
          Send a test
        </Button>
      }
    >
      <ul aria-label="Export" className="divide-y rounded-lg border">
        {deliveries.map((delivery) => (
          <DeliveryRow key={delivery.signal} {...delivery} />
        ))}
      </ul>
      {/* A test says nothing of a collector that has gone since. */}
      {test.data && (wasFailing || !isFailing) && <TestResult {...test.data} />}
    </Section>
  );
}

function DeliveryRow({ signal, sent, dropped, lastSentAt, problem }: Delivery) {
  return (
    <li className="px-3.5 py-2">
      <div className="flex items-center gap-3">
        <span className="w-16 font-medium capitalize">{signal}</span>
        {problem !== null && <Badge tone="danger">Failing</Badge>}
        {problem === null &&
          (lastSentAt === null ? <Badge>Nothing yet</Badge> : <Badge tone="ok">Working</Badge>)}
        <span className="ml-auto text-xs text-faint tabular-nums">
          {sent.toLocaleString()} sent
          {dropped > 0 && <span className="text-warn"> · {dropped.toLocaleString()} dropped</span>}
          {lastSentAt !== null && (
            <>
              {' · '}
              <RelativeTime at={lastSentAt} />
            </>
          )}
        </span>
      </div>
      {problem !== null && <SafeText text={problem} className="mt-1 block text-xs wrap-anywhere text-soft" />}
    </li>
  );
}

function TestResult({ traceId, deliveries }: { traceId: string; deliveries: Delivery[] }) {
  const problems = [...new Set(deliveries.flatMap(({ problem }) => problem ?? []))];
  return problems.length === 0 ? (
    <Notice tone="ok" title="The collector accepted the test" className="mt-2">
      Look for the trace <span className="font-mono text-xs select-all">{traceId}</span>.
    </Notice>
  ) : (
    <Notice tone="danger" title="The collector did not accept all of the test" className="mt-2">
      {problems.map((problem) => (
        <SafeText key={problem} text={problem} className="block" />
      ))}
    </Notice>
  );
}
