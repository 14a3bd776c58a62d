export const SWITCHES = ['prefix', 'perAgent', 'allowSampling', 'trustContent', 'vouched'] as const;
export type SwitchName = (typeof SWITCHES)[number];

export const SWITCH_WORDS: Record<SwitchName, { label: string; hint: string }> = {
  prefix: {
    label: 'Prefix tool names',
    hint: 'Agents see SERVER_TOOL, so two servers can each have a tool named search.',
  },
  perAgent: {
    label: 'One instance per agent',
    hint: 'For a server that keeps state which agents should not share, such as a browser.',
  },
  allowSampling: {
    label: 'Allow sampling',
    hint: "The server may send its own prompts to the calling agent's model.",
  },
  trustContent: {
    label: 'Trust its content',
    hint: 'Only if you trust everyone who can write what it returns. Its results then no longer count as untrusted content.',
  },
  vouched: {
    label: 'Mark as a known server',
    hint: 'Only if you know who runs it. Otherwise an unknown remote server with no credentials is L5.',
  },
};
