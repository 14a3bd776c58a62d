import { useQuery } from '@tanstack/react-query';
import { CircleCheck, CircleDashed, Eraser } from 'lucide-react';
import type { Candidate } from '#shared/upstream/client-config/views.ts';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { trpc } from '../../../api/client.ts';
import { LoadFailure } from '../../../ui/load-failure.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { serverHref } from '../addresses.ts';
import { ConnectionNotice } from '../connection-notice.tsx';
import { OutlookTable } from '../outlook-table.tsx';
import { itemsOf } from '../review/items.ts';
import { ReviewBar } from '../review/review-bar.tsx';
import { useDecisions } from '../review/use-decisions.ts';
import { WarningsDialog } from '../review/warnings-dialog.tsx';
import { riskOf } from '../server-status.ts';
import { StatusWord } from '../status-word.tsx';
import type { FoundConfig } from './found-configs.ts';

/** A client's server that is behind the gate too: its real tools, and what is left to do. */
export function ImportedCard({
  name,
  candidate,
  config,
}: {
  name: string;
  candidate: Candidate;
  config: FoundConfig;
}) {
  const query = useQuery(trpc.servers.get.queryOptions({ name }));
  const server = query.data;
  if (!server) return <LoadFailure query={query} />;
  const { entry, section, plainSecrets } = candidate;
  const secrets = plainSecrets.map(({ label, file }) =>
    file === config.path ? label : `${label} (in ${file})`,
  );
  const works = server.status.state === 'connected';
  const leftToDo = [
    `${works ? 'Then' : 'Once it works here,'} remove “${entry}” from this file${section === null ? '' : `, under ${section}`}.`,
    ` Until you do, ${config.client ?? 'the client'} can use it without Gatehouse`,
    secrets.length > 0 ? `, and ${secrets.join(', ')} can be read there.` : '.',
  ].join('');

  return (
    <article aria-label={candidate.name} className="flex flex-col gap-2.5 rounded-lg border p-3">
      <div className="flex h-7 items-center gap-2">
        {works ? (
          <CircleCheck role="img" aria-label="Behind Gatehouse" className="size-4! text-ok" />
        ) : (
          <CircleDashed role="img" aria-label="Imported, not connected" className="size-4! text-faint" />
        )}
        <h4 className="font-medium">{name}</h4>
        <RiskChip risk={riskOf(server)} />
        <StatusWord server={server} />
        <a href={serverHref(name)} className="link ml-auto text-xs text-soft">
          {server.tools.length > 0 ? 'Review its tools' : 'Open'}
        </a>
      </div>
      <ConnectionNotice server={server} />
      {itemsOf(server).length > 0 && <Tools server={server} />}
      {config.path !== null && (
        <p className="flex items-start gap-2 text-soft">
          <Eraser className="mt-0.75 text-faint" />
          <SafeText text={leftToDo} className="min-w-0 wrap-anywhere" />
        </p>
      )}
    </article>
  );
}

function Tools({ server }: { server: ServerView }) {
  const decisions = useDecisions(server);
  return (
    <>
      <OutlookTable server={server} />
      <ReviewBar
        server={server}
        decisions={decisions}
        className="rounded-lg border bg-sunken py-2 pr-2 pl-3"
      />
      {decisions.secondLook && <WarningsDialog {...decisions.secondLook} />}
    </>
  );
}
