import { tmpdir } from 'node:os';
import { clientToolOf } from '../../../electron/gate/client-tools/client-tool.ts';
import { ruleFactsOf } from '../../../electron/gate/user-rules/rule-facts.ts';
import { decide } from '../../../electron/policy/decide.ts';
import { NO_AGENT } from '../../../electron/policy/reach.ts';
import { CallPaths } from '../../../electron/state/approvals/call-paths.ts';
import { ruleSetOf } from '../../../electron/state/settings/user-rules.ts';
import { median } from './measure.ts';

const [WARM_UP, DECISIONS] = [1000, 3000];
const CALLS = {
  query: { database: 'staging', sql: 'SELECT 1' },
  fetch: { url: 'https://docs.example/guide' },
  file: { path: `${tmpdir()}/notes.txt` },
  command: { command: 'git status --short && npm test' },
};

/** Median milliseconds to read a call and decide it. None of the 1,000 rules names a tool or an agent, so each is tried. */
export function ruleTimes() {
  const conditions = (n) => [
    { args: { database: [`prod-${n}*`] } },
    { hosts: [`*.site-${n}.example`] },
    { paths: [`/srv/app-${n}/**/*.sql`] },
    { commands: [`tool-${n} deploy *`] },
  ];
  const rules = ruleSetOf(
    Array.from({ length: 1000 }, (_, n) => ({
      id: `r${n}`,
      decision: ['allow', 'ask', 'deny'][n % 3],
      ...conditions(n)[n % 4],
    })),
  );
  const paths = new CallPaths(tmpdir(), { path: tmpdir() });
  return Object.entries(CALLS).map(([name, args]) => {
    const tool = clientToolOf(name, { kind: 'other', args }, '', () => {});
    const times = Array.from({ length: WARM_UP + DECISIONS }, () => {
      const start = performance.now();
      const forRules = ruleFactsOf(tmpdir(), paths, {
        agent: 'bench',
        tool,
        args,
        effect: 'write',
        leavesMachine: false,
      });
      decide({ tool, forRules }, { ...NO_AGENT, rules });
      return performance.now() - start;
    });
    return [name, median(times.slice(WARM_UP))];
  });
}
