import { ArrowRight, Info, Minus, Shield, type LucideIcon } from 'lucide-react';
import { isLowering, type Cause, type CoverageRow, type FixPlace } from '#shared/coverage/views.ts';
import { hrefOf } from '../../app/navigation.ts';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { Section } from '../../ui/section.tsx';
import { agentHref } from '../agents/addresses.ts';
import { MOVE_IN_HREF, serverHref } from '../servers/addresses.ts';
import { StatusBadge } from './status-badge.tsx';

export function RiskPane({
  row: { id, title, threat, status, causes, controls, limits },
}: {
  row: CoverageRow;
}) {
  const lowering = causes.filter(isLowering);
  const notes = causes.filter((cause) => !isLowering(cause));
  return (
    <ScrollArea label="Details" className="flex-1">
      <div className="flex max-w-3xl flex-col gap-5 p-6">
        <div>
          <div className="flex items-center gap-2.5">
            <h2 className="text-base font-semibold">
              <span className="text-faint">{id}</span> {title}
            </h2>
            <StatusBadge status={status} />
          </div>
          <p className="mt-1 text-soft">
            <span className="font-medium text-ink">The risk:</span> {threat}
          </p>
        </div>
        {lowering.length > 0 ? (
          <Causes title={`Why it is ${status.toLowerCase()}`} causes={lowering} />
        ) : (
          <Notice tone="ok">Gatehouse finds nothing in this installation that weakens these controls.</Notice>
        )}
        {notes.length > 0 && <Causes title="Notes" causes={notes} />}
        <Points title="Controls" icon={Shield} points={controls} />
        <Points title="Known limits" icon={Minus} points={limits} />
      </div>
    </ScrollArea>
  );
}

function Causes({ title, causes }: { title: string; causes: Cause[] }) {
  return (
    <Section title={title}>
      <ul className="divide-y rounded-lg border">
        {causes.map(({ rule, status, text, fix, place }) => {
          const link = place && fixLinkOf(place);
          return (
            <li key={`${rule} ${text}`} className="flex items-start gap-2.5 px-3 py-2.5">
              {status === 'Enforced' ? (
                <Info className="mt-0.75 text-faint" />
              ) : (
                <StatusBadge status={status} />
              )}
              <div className="min-w-0 flex-1 wrap-anywhere">
                <SafeText text={text} />
                <p className="mt-0.5 text-soft">{fix}</p>
                {link && (
                  <a
                    href={link.href}
                    className="mt-1.5 inline-flex items-center gap-1 rounded-xs font-medium hover:underline"
                  >
                    {link.label}
                    <ArrowRight />
                  </a>
                )}
              </div>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

function Points({ title, icon: Icon, points }: { title: string; icon: LucideIcon; points: string[] }) {
  return (
    <Section title={title}>
      <ul className="flex flex-col gap-1.5">
        {points.map((point) => (
          <li key={point} className="flex gap-2">
            <Icon className="mt-0.75 text-faint" />
            {point}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function fixLinkOf(place: FixPlace): { href: string; label: string } {
  switch (place.screen) {
    case 'agent':
      return { href: agentHref(place.name, place.tab), label: 'Open the agent' };
    case 'server':
      return { href: serverHref(place.name, place.tab, place.tool), label: 'Open the server' };
    case 'tool':
      return { href: hrefOf('tools', place.key), label: 'Open the tool' };
    case 'move-in':
      return { href: MOVE_IN_HREF, label: 'Import servers' };
    case 'retention':
      return { href: hrefOf('settings', 'retention'), label: 'Open Settings' };
    default:
      return { href: hrefOf(place.screen), label: `Open ${SCREEN_TITLES[place.screen]}` };
  }
}

const SCREEN_TITLES = {
  agents: 'Agents',
  servers: 'Servers',
  rules: 'Rules',
  secrets: 'Secrets',
  activity: 'Activity',
};
