import type { ReachedTool } from './agent-views.ts';

/** The parts of a leak. An agent with a tool of each kind can be made to leak data. One tool may be of several. */
export interface LeakPaths {
  /** Return untrusted content, which can steer the agent. */
  steer: ReachedTool[];
  /** Can fetch private data, beside what the conversation already holds. */
  read: ReachedTool[];
  send: ReachedTool[];
}

export function leakPathsOf(tools: ReachedTool[]): LeakPaths {
  const reached = tools.filter(({ obstacle }) => obstacle === null);
  return {
    steer: reached.filter(({ labels }) => labels.includes('untrusted')),
    read: reached.filter(
      ({ effect, labels, risk }) =>
        effect === 'execute' || (effect === 'read' && risk.inherent !== 'L0' && !labels.includes('outbound')),
    ),
    send: reached.filter(({ labels }) => labels.includes('outbound')),
  };
}
