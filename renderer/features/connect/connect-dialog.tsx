import { useQuery } from '@tanstack/react-query';
import { RadioGroup } from 'radix-ui';
import { useState } from 'react';
import { create } from 'zustand';
import { type ClientStatus, CLIENT_IDS, CLIENT_NAMES, type ClientId } from '#shared/connect-views.ts';
import { trpc } from '../../api/client.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { ByHand } from './by-hand.tsx';
import { CLIENTS, OTHER_CLIENT } from './client-snippets.ts';
import { OneClick } from './one-click.tsx';
import { Snippet, type IssuedToken } from './snippet.tsx';

interface Opening {
  /** An agent to connect the client as, in place of a new one. */
  agent?: string | undefined;
  /** A client to start with, with its hooks ticked. */
  hooksFor?: ClientId | undefined;
}

const useOpening = create<{ opening: Opening | null }>(() => ({ opening: null }));

export function openConnectDialog(): void {
  useOpening.setState({ opening: {} });
}

export function connectAgent(agent: string): void {
  useOpening.setState({ opening: { agent } });
}

export function connectWithHooks(agent: string, client: ClientId): void {
  useOpening.setState({ opening: { agent, hooksFor: client } });
}

export function useIsConnecting(): boolean {
  return useOpening(({ opening }) => opening !== null);
}

function close(): void {
  useOpening.setState({ opening: null });
}

export function ConnectDialog() {
  const { opening } = useOpening();
  return opening && <Steps {...opening} />;
}

function Steps({ agent, hooksFor }: Opening) {
  // Configs change without the host's knowing, so they are read each time that the dialog opens.
  const query = useQuery(trpc.connect.clients.queryOptions({}, { gcTime: 0, staleTime: 0 }));
  const [issued, setIssued] = useState<IssuedToken>();
  return (
    <Dialog
      onClose={close}
      // The token cannot be shown again, so a click that misses the dialog must not lose it.
      staysOnOutsideClick={issued !== undefined}
      size="xl"
      title="Connect a client"
      description="Each client gets its own agent, with its own tools and risk cap (the highest risk level that it may use)."
    >
      <LoadFailure query={query} className="mb-3" />
      <div className="flex min-h-104 gap-5">
        {!query.isPending && (
          <Clients
            agent={agent}
            hooksFor={hooksFor}
            statuses={query.data ?? []}
            issued={issued}
            onIssued={setIssued}
          />
        )}
      </div>
    </Dialog>
  );
}

interface ClientsProps extends Opening {
  statuses: ClientStatus[];
  issued: IssuedToken | undefined;
  onIssued: (issued: IssuedToken) => void;
}

function Clients({ agent, hooksFor, statuses, issued, onIssued }: ClientsProps) {
  const [picked, setPicked] = useState<Picked>(() => {
    if (hooksFor) return hooksFor;
    const installed = statuses.filter((status) => status.installed);
    const its = installed.find((status) => status.agent === agent);
    return (its ?? installed.find(({ state }) => state !== 'connected') ?? installed[0])?.client ?? 'other';
  });
  const [byHand, setByHand] = useState(false);
  const status = statuses.find(({ client }) => client === picked);
  const client = CLIENTS.find(({ id }) => id === picked);

  function pick(next: Picked) {
    setPicked(next);
    setByHand(false);
  }

  return (
    <>
      <ClientPicker statuses={statuses} picked={picked} onPick={pick} />
      <div className="flex min-w-0 flex-1 flex-col gap-4">
        {issued ? (
          <Snippet client={client ?? OTHER_CLIENT} issued={issued} onDone={close} />
        ) : status && !byHand ? (
          <OneClick
            key={picked}
            agent={agent}
            status={status}
            startsWithHooks={hooksFor === picked}
            onByHand={client && (() => setByHand(true))}
            onDone={close}
          />
        ) : (
          <ByHand key={picked} agent={agent} client={client ?? OTHER_CLIENT} onIssued={onIssued} />
        )}
      </div>
    </>
  );
}

type Picked = ClientId | 'other';

const STATES: Record<ClientStatus['state'], { text: string; ink: string }> = {
  connected: { text: 'Connected', ink: 'text-ok' },
  'by-hand': { text: 'Connected by token', ink: 'text-ok' },
  broken: { text: 'Needs repair', ink: 'text-warn' },
  unreadable: { text: 'Config unreadable', ink: 'text-danger' },
  'not-connected': { text: 'Installed', ink: 'text-soft' },
};

interface ClientPickerProps {
  statuses: ClientStatus[];
  picked: Picked;
  onPick: (picked: Picked) => void;
}

function ClientPicker({ statuses, picked, onPick }: ClientPickerProps) {
  const options = [
    ...statuses.map(({ client, installed, state }) => ({
      id: client,
      name: CLIENT_NAMES[client],
      ...(installed ? STATES[state] : { text: 'Not found', ink: 'text-soft' }),
    })),
    { id: 'other', name: 'Other', text: 'Any MCP client', ink: 'text-soft' },
  ];
  return (
    <RadioGroup.Root
      aria-label="Client"
      value={picked}
      onValueChange={(value) => onPick(CLIENT_IDS.find((id) => id === value) ?? 'other')}
      className="sticky top-0 flex w-40 shrink-0 flex-col gap-0.5 self-start"
    >
      {options.map(({ id, name, text, ink }) => (
        <RadioGroup.Item
          key={id}
          value={id}
          className="rounded-md px-2.5 py-1.5 text-left hover:bg-hover aria-checked:bg-selected"
        >
          <span className="block font-medium">{name}</span>
          <span className={`block text-xs ${ink}`}>{text}</span>
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
