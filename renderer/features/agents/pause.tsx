import { useQuery } from '@tanstack/react-query';
import { CirclePause, Play, Unplug, Users, type LucideIcon } from 'lucide-react';
import { Switch } from 'radix-ui';
import type { ReactNode } from 'react';
import { describeOutage, PAUSE_UNSENT } from '#shared/team-status.ts';
import { api, queryClient, trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { toast } from '../../ui/toast.tsx';

const usePauseState = () => useQuery(trpc.pause.get.queryOptions()).data;

/** By this host's switch or the team's. */
export function usePaused(): boolean {
  return usePauseState()?.paused ?? false;
}

export function usePausedHere(): boolean {
  const state = usePauseState();
  return state?.local ?? state?.paused ?? false;
}

/** Undefined without a shared store. */
export function useTeam() {
  return usePauseState()?.team;
}

/** The switch moves only once the host has answered, so it never shows a pause that does not hold. */
export function setPaused(paused: boolean, procedure: 'set' | 'setForTeam' = 'set'): void {
  api.pause[procedure].mutate({ paused }).then(
    (state) => queryClient.setQueryData(trpc.pause.get.queryKey(), state),
    (error: Error) => toast.error(`Could not ${paused ? 'pause' : 'resume'}: ${error.message}`),
  );
}

export function setTeamPaused(paused: boolean): void {
  setPaused(paused, 'setForTeam');
}

export function PauseSwitches({ className }: { className: string }) {
  const team = useTeam();
  return (
    <>
      <PauseSwitch
        icon={CirclePause}
        label={team ? 'Pause this host' : 'Pause all calls'}
        checked={usePausedHere()}
        onChange={setPaused}
        className={`${className} mt-auto`}
      />
      {team && (
        <PauseSwitch
          icon={Users}
          label="Pause the team"
          checked={team.pause !== null}
          onChange={setTeamPaused}
          className={className}
        />
      )}
    </>
  );
}

interface PauseSwitchProps {
  icon: LucideIcon;
  label: string;
  checked: boolean;
  onChange: (paused: boolean) => void;
  className: string;
}

function PauseSwitch({ icon: Icon, label, checked, onChange, className }: PauseSwitchProps) {
  return (
    <Switch.Root checked={checked} onCheckedChange={onChange} className={className}>
      <Icon className="group-aria-checked:text-warn" />
      <span className="mr-auto whitespace-nowrap">{label}</span>
      <span className="-ml-1 h-3.5 w-6 shrink-0 rounded-full bg-mark p-0.5 transition-colors group-aria-checked:bg-warn">
        <Switch.Thumb className="block size-2.5 rounded-full bg-surface transition-transform data-[state=checked]:translate-x-2.5" />
      </span>
    </Switch.Root>
  );
}

export function PauseBanner() {
  const { warning, team } = usePauseState() ?? {};
  return (
    <>
      {usePausedHere() && (
        <Banner
          icon={CirclePause}
          title="Gatehouse is paused."
          text={warning ?? 'Every call is refused, your own test runs too.'}
        >
          <Button size="sm" icon={Play} onClick={() => setPaused(false)}>
            Resume
          </Button>
        </Banner>
      )}
      {team?.pause && (
        <Banner
          icon={Users}
          title={team.pause.isUnsent ? 'Pausing the team.' : 'The team is paused.'}
          text={
            team.pause.isUnsent
              ? PAUSE_UNSENT
              : `Every host refuses every call. Paused from ${team.pause.by}.`
          }
        >
          {team.problem === null && (
            <Button size="sm" icon={Play} onClick={() => setTeamPaused(false)}>
              Resume the team
            </Button>
          )}
        </Banner>
      )}
      {team?.problem && (
        <Banner icon={Unplug} title="The shared store is away." text={`${describeOutage(team)}.`} />
      )}
    </>
  );
}

interface BannerProps {
  icon: LucideIcon;
  title: string;
  text: string;
  children?: ReactNode;
}

function Banner({ icon: Icon, title, text, children }: BannerProps) {
  return (
    <div role="status" className="flex shrink-0 items-center gap-2 border-b bg-l3-fill/12 py-1.5 pr-2 pl-4">
      <Icon className="shrink-0 text-warn" />
      <span className="shrink-0 font-medium">{title}</span>
      <SafeText text={text} className="mr-auto text-soft" />
      {children}
    </div>
  );
}
