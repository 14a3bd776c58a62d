import {
  Archive,
  Brain,
  EyeOff,
  FileClock,
  FolderOpen,
  Gauge,
  IdCard,
  KeyRound,
  RadioTower,
  type LucideIcon,
} from 'lucide-react';
import { lazy, type ComponentType } from 'react';
import { hrefOf } from '../../app/navigation.ts';

export interface SectionEntry {
  id: string;
  title: string;
  icon: LucideIcon;
  /** What it is for, drawn under its title. */
  purpose: string;
  Section: ComponentType;
}

const FIRST: SectionEntry = {
  id: 'secrets',
  title: 'Secrets',
  icon: KeyRound,
  purpose:
    'Keys that tools, servers and telemetry use by name. Values are encrypted, and masked in results, prompts and the audit log.',
  Section: lazy(async () => ({ default: (await import('../secrets/secrets-section.tsx')).SecretsSection })),
};

/** An entry here gives a section its address, and its place in Settings and in the palette. */
export const SECTIONS: SectionEntry[] = [
  FIRST,
  {
    id: 'providers',
    title: 'Model providers',
    icon: Brain,
    purpose:
      'Where the Playground finds models. A key is encrypted, and sent only to the address it was given for.',
    Section: lazy(async () => ({ default: (await import('./providers-section.tsx')).ProvidersSection })),
  },
  {
    id: 'workspace',
    title: 'Workspace',
    icon: FolderOpen,
    purpose: 'The folder in which a tool with a file grant works, unless it names a root of its own.',
    Section: lazy(async () => ({ default: (await import('./workspace-section.tsx')).WorkspaceSection })),
  },
  {
    id: 'limits',
    title: 'Limits',
    icon: Gauge,
    purpose: 'How much one call may send, get and use. Most changes apply from the next call.',
    Section: lazy(async () => ({ default: (await import('./limits-section.tsx')).LimitsSection })),
  },
  {
    id: 'snapshots',
    title: 'Snapshots',
    icon: FileClock,
    purpose:
      'Gatehouse keeps copies of the files that calls change, so that you can undo them in Changes. When they reach the size limit, the oldest changes are dropped, but never those of the last day.',
    Section: lazy(async () => ({ default: (await import('./snapshots-section.tsx')).SnapshotsSection })),
  },
  {
    id: 'retention',
    title: 'Retention',
    icon: Archive,
    purpose:
      'How much of the audit log is kept. The oldest rows are deleted when either limit is reached. The rest can still be verified.',
    Section: lazy(async () => ({ default: (await import('./retention-section.tsx')).RetentionSection })),
  },
  {
    id: 'redaction',
    title: 'Redaction',
    icon: EyeOff,
    purpose:
      'Personal data to remove before a row is written to the audit log. Tools still get it, and earlier rows stay as they are.',
    Section: lazy(async () => ({ default: (await import('./redaction-section.tsx')).RedactionSection })),
  },
  {
    id: 'telemetry',
    title: 'Telemetry',
    icon: RadioTower,
    purpose: 'Send traces, metrics and logs to your own collector. None are sent until you set that up.',
    Section: lazy(async () => ({ default: (await import('./telemetry-section.tsx')).TelemetrySection })),
  },
  {
    id: 'oauth',
    title: 'Inbound OAuth',
    icon: IdCard,
    purpose:
      'Accept access tokens from your authorization server as well as Gatehouse’s own. A token acts as the agent that lists its subject.',
    Section: lazy(async () => ({ default: (await import('./oauth-section.tsx')).OAuthSection })),
  },
];

export function sectionOf(id: string | null): SectionEntry {
  return SECTIONS.find((section) => section.id === id) ?? FIRST;
}

export function settingsHref(section: string): string {
  return hrefOf('settings', section);
}
