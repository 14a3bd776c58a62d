import { useQuery } from '@tanstack/react-query';
import { KeySquare, Plus, Plug } from 'lucide-react';
import { useState } from 'react';
import { trpc } from '../../api/client.ts';
import { navigate, useRoute } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ListColumn } from '../../ui/list-column.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { ScreenHeader } from '../../ui/screen-header.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { Section } from '../../ui/section.tsx';
import { openConnectDialog } from '../connect/connect-dialog.tsx';
import { newAgentHref } from './addresses.ts';
import { AgentList } from './agent-list.tsx';
import { AgentPane } from './agent-pane.tsx';
import { IssuerForm } from './issuer-form.tsx';
import { NewAgent } from './new-agent.tsx';
import { STARTS } from './profile/presets.ts';
import { TokenDialog } from './token-dialog.tsx';

export function AgentsScreen() {
  const { item, query } = useRoute();
  const start = query.get('new');
  const [issuerOpen, setIssuerOpen] = useState(false);
  return (
    <div className="flex min-h-0 flex-1">
      <ListColumn somethingOpen={Boolean(item || start)} className="w-60 2xl:w-72">
        <ScreenHeader title="Agents">
          <Button icon={Plus} onClick={() => navigate(newAgentHref())}>
            New
          </Button>
        </ScreenHeader>
        <AgentList selected={item} />
        <div className="mt-auto border-t p-1.5">
          <Button variant="ghost" icon={KeySquare} onClick={() => setIssuerOpen(true)}>
            Inbound OAuth…
          </Button>
        </div>
      </ListColumn>
      <div className="@container flex min-w-0 flex-1 flex-col">
        {item && <AgentPane key={item} name={item} />}
        {!item && (start ? <NewAgent key={start} start={start} /> : <StartPage />)}
      </div>
      {issuerOpen && <IssuerDialog onClose={() => setIssuerOpen(false)} />}
      <TokenDialog />
    </div>
  );
}

function IssuerDialog({ onClose }: { onClose: () => void }) {
  const issuer = useQuery(trpc.issuer.get.queryOptions());
  if (issuer.isPending) return null;
  return (
    <Dialog
      staysOnOutsideClick
      onClose={onClose}
      title="Inbound OAuth"
      description="Accept access tokens from your authorization server as well as Gatehouse’s own. A token acts as the agent that lists its subject."
    >
      <LoadFailure query={issuer} />
      {issuer.isSuccess && <IssuerForm stored={issuer.data} onDone={onClose} />}
    </Dialog>
  );
}

function StartPage() {
  return (
    <ScrollArea label="Create an agent" className="flex-1">
      <div className="mx-auto flex max-w-2xl flex-col gap-6 px-8 pt-[12vh] pb-8">
        <div>
          <h2 className="text-base font-semibold">One agent for each client or job</h2>
          <p className="mt-1 text-soft">
            An agent is a token and a profile. The profile sets its tools, its highest risk level and its rate
            limit. The model cannot go beyond it, even after a prompt injection.
          </p>
          <Button variant="primary" icon={Plug} className="mt-4" onClick={() => openConnectDialog()}>
            Connect a client
          </Button>
        </div>
        <Section title="Or create one and get its token">
          <div className="grid grid-cols-2 gap-2">
            {STARTS.map(({ value, label, hint }) => (
              <a
                key={value}
                href={newAgentHref(value)}
                className="rounded-lg border px-3 py-2.5 last:col-span-2 hover:border-line-strong hover:bg-hover"
              >
                <span className="block font-medium">{label}</span>
                <span className="text-xs text-faint">{hint}</span>
              </a>
            ))}
          </div>
        </Section>
      </div>
    </ScrollArea>
  );
}
