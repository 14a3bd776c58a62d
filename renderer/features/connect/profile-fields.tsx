import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { agentNameSchema, PRESETS, type AgentProfile, type Preset } from '#shared/agent-profile.ts';
import { countOf } from '#shared/count.ts';
import { isAbove, LEVEL_NAMES, LEVELS, type Level } from '#shared/levels.ts';
import { trpc } from '../../api/client.ts';
import { Field } from '../../ui/field.tsx';
import { Input } from '../../ui/input.tsx';
import { Notice } from '../../ui/notice.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Select } from '../../ui/select.tsx';

const CAPS = LEVELS.map((level) => ({ value: level, label: `Up to ${level} ${LEVEL_NAMES[level]}` }));
const PRESET_OPTIONS = Object.entries(PRESETS).map(([value, { title }]) => ({
  value: value as Preset,
  label: title,
}));

export interface AgentChoice {
  /** Undefined until the user types one. */
  name: string | undefined;
  preset: Preset;
  cap: Level;
}

export const FIRST_CHOICE: AgentChoice = { name: undefined, preset: 'all', cap: 'L4' };

export function profileOf({ preset, cap }: AgentChoice) {
  return { ...PRESETS[preset].reach, maxRisk: cap };
}

export function nameProblem(name: string): string | undefined {
  return agentNameSchema.safeParse(name.trim()).error?.issues[0]?.message;
}

interface ProfileFieldsProps {
  name: string;
  choice: AgentChoice;
  onChange: (choice: AgentChoice) => void;
  error?: string | undefined;
  /** The profile of the agent that has this name, which stays as it is. */
  existing?: AgentProfile | undefined;
}

export function ProfileFields({ name, choice, onChange, error, existing }: ProfileFieldsProps) {
  const { data: tools = [] } = useQuery(
    trpc.agents.reach.queryOptions(existing ?? profileOf(choice), {
      placeholderData: keepPreviousData,
      staleTime: 0,
    }),
  );
  const reached = tools.filter(({ obstacle }) => obstacle === null);
  const reaches = `Has access to ${reached.length} of ${countOf(tools.length, 'tool')} now.`;
  const letThrough = reached.filter(({ risk }) => isAbove(risk.inherent, FIRST_CHOICE.cap));
  return (
    <>
      <div className="grid grid-cols-3 gap-3">
        <Field label="Agent name" hint="Shown in prompts and in Activity." error={nameProblem(name) ?? error}>
          <Input value={name} onChange={(event) => onChange({ ...choice, name: event.target.value })} />
        </Field>
        {existing ? (
          <p className="col-span-2 pt-6.5 text-soft">
            This agent exists and keeps its profile, up to {existing.maxRisk}. {reaches}
          </p>
        ) : (
          <>
            <Field label="Tools" hint={reaches}>
              <Select
                value={choice.preset}
                onChange={(preset) => onChange({ ...choice, preset })}
                options={PRESET_OPTIONS}
              />
            </Field>
            <Field label="Risk cap">
              <Select value={choice.cap} onChange={(cap) => onChange({ ...choice, cap })} options={CAPS} />
            </Field>
          </>
        )}
      </div>
      {isAbove(existing?.maxRisk ?? choice.cap, FIRST_CHOICE.cap) && (
        <Notice tone="warn" title="This cap allows every tool that deletes files or runs programs">
          {letThrough.length === 0 && 'None is published now. Any that you publish later is included.'}
          <ul>
            {letThrough.map((tool) => (
              <li key={tool.id} className="mt-1 flex items-center gap-2">
                <SafeText text={tool.name} className="font-mono text-xs" />
                <RiskChip risk={tool.risk} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}
