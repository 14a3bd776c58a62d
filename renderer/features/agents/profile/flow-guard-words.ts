import type { FlowGuardSetting } from '#shared/agent-profile.ts';

export const FLOW_GUARD_WORDS: Record<FlowGuardSetting, { label: string; hint: string }> = {
  strict: {
    label: 'Strict',
    hint: 'While the agent may hold untrusted content, every call above L0 needs approval.',
  },
  balanced: {
    label: 'Balanced',
    hint: 'While the agent may hold untrusted content, calls that send data out or make changes that cannot be undone need approval.',
  },
  watch: {
    label: 'Watch only',
    hint: 'Untrusted content adds no approvals. Calls that Balanced would ask about are only logged.',
  },
};
