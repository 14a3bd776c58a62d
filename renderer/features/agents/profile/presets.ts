import { PRESETS, type AgentProfile, type Preset } from '#shared/agent-profile.ts';

type Picks = Pick<AgentProfile, 'tools' | 'except' | 'scopes'>;

const HINTS: Record<Preset, string> = {
  all: 'Every tool, including those added later.',
  local: 'Built-ins and the tools that you write.',
  proxied: 'The tools of your servers.',
  'read-only': 'Any tool that changes nothing.',
};
const NAMES = Object.keys(PRESETS) as Preset[];

export const STARTS = [
  ...NAMES.map((value) => ({ value, label: PRESETS[value].title, hint: HINTS[value] })),
  { value: 'by-hand' as const, label: 'Custom', hint: 'Start with no tools, and select the ones it needs.' },
];

export function reachOf(start: string): Picks {
  const preset = NAMES.find((name) => name === start);
  return preset ? PRESETS[preset].reach : { tools: [], except: [], scopes: null };
}

export function presetOf(profile: Picks): Preset | undefined {
  const textOf = ({ tools, except, scopes }: Picks) => JSON.stringify([tools, except, scopes]);
  return NAMES.find((name) => textOf(PRESETS[name].reach) === textOf(profile));
}
