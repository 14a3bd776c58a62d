import type { ApprovalMode } from '#shared/tool-definition.ts';

export const APPROVAL_WORDS: Record<ApprovalMode, { label: string; hint: string }> = {
  none: { label: 'None', hint: 'It asks only if the flow guard or a rule does.' },
  confirm: { label: 'Agent confirms', hint: 'The agent gets a preview, and confirms it itself.' },
  auto: {
    label: 'Auto',
    hint: 'A call needs your approval, unless it stays in its sandbox and can be undone.',
  },
  human: { label: 'Ask me', hint: 'Each call needs your approval.' },
};
