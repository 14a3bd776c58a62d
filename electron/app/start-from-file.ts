import type { SetUpSource } from '../api/control/set-up/set-up.ts';
import type { OpenHome } from './open-home.ts';

/** Whoever starts the host with a file has approved it. Its agents can then connect through `gatehouse stdio`. */
export async function startFromFile({ setUp, agents, rescanned }: OpenHome, source: SetUpSource) {
  await rescanned;
  const plan = setUp.plan(source);
  const failures = await setUp.apply(plan, { by: 'terminal', cancelled: new AbortController().signal });
  const names = Object.keys(plan.file.agents);
  for (const agent of names.map((name) => agents.named(name)))
    if (agent.stdioHash === null) agents.issueStdioCredential(agent, 'terminal');
  return {
    plan,
    /** So that an agent's first list of tools is whole. */
    connect: () => setUp.connect(plan.file),
    shortfalls: async () => ({
      withheld: setUp.withheld(plan.file),
      missingSecrets: await setUp.missingSecrets(plan.file),
      failures,
    }),
    lendTokens: () => Object.fromEntries(names.map((name) => [name, agents.lendToken(agents.named(name))])),
  };
}
