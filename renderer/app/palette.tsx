import { useQuery } from '@tanstack/react-query';
import {
  Bot,
  CirclePause,
  Fence,
  Import,
  Play,
  Plug,
  Plus,
  Search,
  Server,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import { Dialog } from 'radix-ui';
import { useId, useState, type KeyboardEvent, type ReactNode } from 'react';
import { trpc } from '../api/client.ts';
import { activityHref } from '../features/activity/filter-address.ts';
import { agentHref, newAgentHref } from '../features/agents/addresses.ts';
import { useAgents } from '../features/agents/agent-status.ts';
import { setPaused, setTeamPaused, usePausedHere, useTeam } from '../features/agents/pause.tsx';
import { ALLOWANCES_HREF } from '../features/approvals/approvals-screen.tsx';
import { openConnectDialog } from '../features/connect/connect-dialog.tsx';
import { addHref, MOVE_IN_HREF, serverHref } from '../features/servers/addresses.ts';
import { useServers } from '../features/servers/server-queries.ts';
import { riskOf } from '../features/servers/server-status.ts';
import { SECTIONS, settingsHref } from '../features/settings/sections.ts';
import { Modal } from '../ui/dialog.tsx';
import { Kbd } from '../ui/kbd.tsx';
import { RiskChip } from '../ui/risk-chip.tsx';
import { SafeText } from '../ui/safe-text.tsx';
import { hrefOf, navigate } from './navigation.ts';
import { SCREENS } from './screens.ts';

const MOST_SHOWN = 10;

interface Command {
  title: string;
  icon: LucideIcon;
  aside?: ReactNode;
  run: () => void;
}

function useCommands(typed: string): Command[] {
  const { data: tools = [] } = useQuery(trpc.tools.list.queryOptions());
  const { data: servers = [] } = useServers();
  const { data: agents = [] } = useAgents();
  const paused = usePausedHere();
  const team = useTeam();
  const teamSwitch = team?.pause
    ? { title: 'Resume the team', icon: Play, run: () => setTeamPaused(false) }
    : { title: 'Pause the team', icon: CirclePause, run: () => setTeamPaused(true) };
  const all: Command[] = [
    ...SCREENS.map(({ id, title, icon, key }) => ({
      title,
      icon,
      aside: <Kbd keys={`G ${key.toUpperCase()}`} />,
      run: () => navigate(hrefOf(id)),
    })),
    paused
      ? { title: 'Resume calls', icon: Play, run: () => setPaused(false) }
      : {
          title: team ? 'Pause this host' : 'Pause all calls',
          icon: CirclePause,
          run: () => setPaused(true),
        },
    ...(team ? [teamSwitch] : []),
    { title: 'Write a tool', icon: Plus, run: () => navigate(hrefOf('tools', 'new')) },
    { title: 'Connect a client', icon: Plug, run: openConnectDialog },
    { title: 'Add a server by command', icon: Plus, run: () => navigate(addHref('command')) },
    { title: 'Add a server by URL', icon: Plus, run: () => navigate(addHref('url')) },
    { title: 'Import servers from your clients', icon: Import, run: () => navigate(MOVE_IN_HREF) },
    { title: 'New agent', icon: Plus, run: () => navigate(newAgentHref()) },
    { title: 'Allowances', icon: Fence, run: () => navigate(ALLOWANCES_HREF) },
    ...SECTIONS.map(({ id, title, icon }) => ({
      title: `Settings: ${title}`,
      icon,
      run: () => navigate(settingsHref(id)),
    })),
    ...servers.map((server) => ({
      title: server.name,
      icon: Server,
      aside: <RiskChip risk={riskOf(server)} focusable={false} />,
      run: () => navigate(serverHref(server.name)),
    })),
    ...tools.map((tool) => ({
      title: tool.name,
      icon: Wrench,
      aside: <RiskChip risk={tool} focusable={false} />,
      run: () => navigate(hrefOf('tools', tool.key)),
    })),
    ...agents.map(({ name }) => ({ title: name, icon: Bot, run: () => navigate(agentHref(name)) })),
  ];
  const text = typed.trim();
  const words = text.toLowerCase().split(/\s+/);
  const found = all
    .filter(({ title }) => words.every((word) => title.toLowerCase().includes(word)))
    .slice(0, MOST_SHOWN);
  const search = {
    title: `Search Activity for “${text}”`,
    icon: Search,
    run: () => navigate(activityHref({ text })),
  };
  return text ? [...found, search] : found;
}

export function Palette({ onClose }: { onClose: () => void }) {
  const id = useId();
  const [typed, setTyped] = useState('');
  const [active, setActive] = useState(0);
  const commands = useCommands(typed);

  function run(command: Command | undefined) {
    onClose();
    command?.run();
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: commands.length - 1 }[event.key];
    if (step !== undefined) setActive((active + step) % commands.length);
    else if (event.key === 'Enter') run(commands[active]);
    else return;
    event.preventDefault();
  }

  return (
    <Modal onClose={onClose}>
      <Dialog.Title className="sr-only">Go to</Dialog.Title>
      <input
        role="combobox"
        aria-label="Go to a screen, a tool or a server"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={`${id}-${active}`}
        placeholder="Go to a screen, a tool or a server…"
        spellCheck={false}
        value={typed}
        onChange={(event) => {
          setTyped(event.target.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
        className="h-12 shrink-0 border-b px-4 text-base outline-none"
      />
      <div id={id} role="listbox" aria-label="Matches" className="p-1.5">
        {commands.map((command, index) => (
          // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- the input takes the keys
          <div
            key={index}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            onPointerMove={() => setActive(index)}
            onClick={() => run(command)}
            className="menu-item h-9 gap-2.5 px-2.5 aria-selected:bg-selected"
          >
            <command.icon className="text-faint" />
            <SafeText text={command.title} className="mr-auto truncate" />
            {command.aside}
          </div>
        ))}
      </div>
    </Modal>
  );
}
