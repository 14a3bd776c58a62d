/** What can change behind the window's back. A live event names topics; the window then asks again. */
export const TOPICS = [
  'tools',
  'servers',
  'agents',
  'secrets',
  'approvals',
  'audit',
  'settings',
  'rules',
  'playground',
  'changes',
] as const;
export type Topic = (typeof TOPICS)[number];
