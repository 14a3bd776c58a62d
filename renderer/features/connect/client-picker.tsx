import { RadioGroup } from 'radix-ui';
import { CLIENT_IDS, CLIENT_NAMES, type ClientId, type ClientStatus } from '#shared/connect-views.ts';

export type Picked = ClientId | 'other';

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

export function ClientPicker({ statuses, picked, onPick }: ClientPickerProps) {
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
