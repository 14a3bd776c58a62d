import {
  Activity,
  Bot,
  FileClock,
  Inbox,
  ListChecks,
  MessagesSquare,
  Scale,
  Server,
  Settings,
  ShieldCheck,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import { lazy, type ComponentType } from 'react';
import { ActivityScreen } from '../features/activity/activity-screen.tsx';
import { ApprovalsScreen } from '../features/approvals/approvals-screen.tsx';
import { WaitingBadge } from '../features/approvals/waiting-badge.tsx';
import { SafetyScreen } from '../features/safety/safety-screen.tsx';
import { ServersBadge } from '../features/servers/servers-badge.tsx';
import { SettingsScreen } from '../features/settings/settings-screen.tsx';

interface ScreenEntry {
  id: string;
  title: string;
  icon: LucideIcon;
  /** Pressed after G. */
  key: string;
  Screen: ComponentType;
  /** Drawn beside its name in the rail. */
  Badge?: ComponentType;
}

const HOME: ScreenEntry = {
  id: 'safety',
  title: 'Safety',
  icon: ShieldCheck,
  key: 's',
  Screen: SafetyScreen,
};

/** An entry here gives a screen its address, its place in the rail and the palette, and its shortcut. */
export const SCREENS: ScreenEntry[] = [
  HOME,
  {
    id: 'tools',
    title: 'Tools',
    icon: Wrench,
    key: 't',
    Screen: lazy(async () => ({ default: (await import('../features/tools/tools-screen.tsx')).ToolsScreen })),
  },
  {
    id: 'servers',
    title: 'Servers',
    icon: Server,
    key: 'v',
    Screen: lazy(async () => ({
      default: (await import('../features/servers/servers-screen.tsx')).ServersScreen,
    })),
    Badge: ServersBadge,
  },
  {
    id: 'agents',
    title: 'Agents',
    icon: Bot,
    key: 'n',
    Screen: lazy(async () => ({
      default: (await import('../features/agents/agents-screen.tsx')).AgentsScreen,
    })),
  },
  {
    id: 'playground',
    title: 'Playground',
    icon: MessagesSquare,
    key: 'p',
    Screen: lazy(async () => ({
      default: (await import('../features/playground/playground-screen.tsx')).PlaygroundScreen,
    })),
  },
  {
    id: 'approvals',
    title: 'Approvals',
    icon: Inbox,
    key: 'a',
    Screen: ApprovalsScreen,
    Badge: WaitingBadge,
  },
  {
    id: 'rules',
    title: 'Rules',
    icon: Scale,
    key: 'r',
    Screen: lazy(async () => ({ default: (await import('../features/rules/rules-screen.tsx')).RulesScreen })),
  },
  {
    id: 'changes',
    title: 'Changes',
    icon: FileClock,
    key: 'u',
    Screen: lazy(async () => ({
      default: (await import('../features/changes/changes-screen.tsx')).ChangesScreen,
    })),
  },
  { id: 'activity', title: 'Activity', icon: Activity, key: 'l', Screen: ActivityScreen },
  {
    id: 'coverage',
    title: 'Coverage',
    icon: ListChecks,
    key: 'c',
    Screen: lazy(async () => ({
      default: (await import('../features/coverage/coverage-screen.tsx')).CoverageScreen,
    })),
  },
  { id: 'settings', title: 'Settings', icon: Settings, key: 'e', Screen: SettingsScreen },
];

export function screenOf(id: string): ScreenEntry {
  // `#/secrets` is short for that section of Settings.
  const wanted = id === 'secrets' ? 'settings' : id;
  return SCREENS.find((screen) => screen.id === wanted) ?? HOME;
}
