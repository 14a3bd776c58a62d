import type { FlowGuardSetting } from '#shared/agent-profile.ts';

export const FLOW_GUARD_WORDS: Record<FlowGuardSetting, { label: string; hint: string }> = {
  strict: {
    label: 'Strict',
    hint: 'After the agent reads untrusted content, every call above L0 needs approval.',
  },
  balanced: {
    label: 'Balanced',
    hint: 'After the agent reads untrusted content, calls that change anything or send data out need approval.',
  },
  watch: {
    label: 'Watch only',
    hint: 'Reading untrusted content adds no approvals. Calls that Balanced would ask about are only logged.',
  },
};
