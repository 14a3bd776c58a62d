import type { AuditRow, CallEntry } from '#shared/audit-entries.ts';
import type { Decision } from '#shared/decision.ts';
import { isRecord } from '#shared/is-record.ts';
import type { Effect } from '#shared/posture.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { serverAddressOf } from '#shared/upstream/risk/server-address.ts';
import type { Mistake, ReplayedCall, Verdict } from '#shared/user-rules.ts';
import { decide } from '../../policy/decide.ts';
import { CLIENT_SOURCE } from '../../policy/facts.ts';
import { NO_AGENT } from '../../policy/reach.ts';
import { RULES } from '../../policy/rules.ts';
import { namesAny, type RuleFacts, type RuleSet } from '../../policy/user-rules/rule-set.ts';
import type { Example, WrittenRule } from '../../policy/user-rules/schema.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import { inferTool } from '../../scanning/effects/infer-tool.ts';
import type { CallPaths } from '../../state/approvals/call-paths.ts';
import type { ToolSource } from '../call.ts';
import { clientToolOf } from '../client-tools/client-tool.ts';
import { ruleFactsOf } from './rule-facts.ts';

/** What became of a prompt. The decision that raised it was `ask`. */
const ANSWERS = [
  'approved',
  'waiting',
  'denied-by-user',
  'approval-ended',
  'path-changed',
  'cancelled',
  'too-many-waiting',
  'unattended',
];

interface TriedCall {
  agent: string;
  toolId: string;
  name?: string;
  args: Arguments;
  effect?: Effect | undefined;
  host?: string | undefined;
}

/** Tries rules on calls that are not being made: a file's examples, and the calls in the log. */
export class RuleTrials {
  readonly #home: string;
  readonly #paths: CallPaths;
  readonly #tools: ToolSource;

  constructor(home: string, paths: CallPaths, tools: ToolSource) {
    this.#home = home;
    this.#paths = paths;
    this.#tools = tools;
  }

  /** They use none of the installed tools, so that a file checks the same on every machine. */
  wrongExamples(rules: WrittenRule[], set: RuleSet, lineOf: (path: PropertyKey[]) => number): Mistake[] {
    return rules.flatMap((rule, index) =>
      (rule.examples ?? []).flatMap((example, at) => {
        const { tool: toolId, agent = rule.agents?.[0] ?? 'default', args = {}, effect, host } = example;
        const { decision, reasons } = judged(this.#factsOf({ agent, toolId, args, effect, host }), set, []);
        const by = userRuleIn({ decision, reasons });
        if (by === null ? expectsNoMatch(example, rule) : decision === example.decision) return [];
        const found = by === null ? 'no rule matches it' : `the rule ${by} gives ${decision}`;
        return [
          {
            line: lineOf(['rules', index, 'examples', at]),
            message: `This example of ${rule.id} expects ${example.decision}, but ${found}.`,
          },
        ];
      }),
    );
  }

  /** The patterns that name no tool here, which may be typing mistakes. */
  unknownTools(rules: WrittenRule[]): string[] {
    const names = [...this.#tools.offer().values(), ...this.#tools.features()].flatMap(({ id, listing }) => [
      id,
      listing.name,
    ]);
    const patterns = new Set(rules.flatMap(({ tools = [] }) => tools));
    return [...patterns].filter(
      (pattern) => pattern.includes('/') && !pattern.startsWith(CLIENT_SOURCE) && !namesAny([pattern], names),
    );
  }

  /** How a logged call and its connections would be decided differently. The built-in rules count as they matched then. */
  replay(row: AuditRow<CallEntry>, set: RuleSet): ReplayedCall[] {
    const { callId, ts: at, agent, tool: name, toolId, effect, policy, approvalId, accesses } = row;
    if (toolId === null) return [];
    const tool = this.#tools.offer().get(name);
    const call = {
      agent,
      toolId,
      name,
      effect: effect ?? tool?.posture.effect,
      args: isRecord(row.arguments) ? row.arguments : {},
    };
    const differences: ReplayedCall[] = [];
    const compare = (before: Verdict, matched: string[], host?: string) => {
      const after = judged(this.#factsOf({ ...call, host }, tool), set, matched);
      if (after.decision !== before)
        differences.push({
          callId,
          at,
          agent,
          tool: name,
          host: host ?? null,
          before,
          after: after.decision,
          rule: userRuleIn(after),
        });
    };

    const logged = policy?.reasons.flatMap(({ rule, watched }) => (watched ? [] : [rule])) ?? [];
    const builtIn = logged.filter((rule) => !ANSWERS.includes(rule) && !rule.startsWith('rule-'));
    const wasAsked = approvalId !== undefined || policy?.decision === 'ask' || logged.includes('unattended');
    if (!wasAsked && row.runMs === null && (builtIn.length > 0 || !logged.includes('rule-deny'))) return [];
    const before = logged.includes('rule-deny') ? 'deny' : wasAsked ? 'ask' : 'allow';
    // A denial is logged without what else matched, so the tool's present mode has to stand for that.
    const isUnknown =
      before !== 'allow' &&
      builtIn.length === 0 &&
      policy?.decision !== 'allow' &&
      policy?.decision !== 'ask';
    const asks =
      (before === 'ask' && row.matchedRules === undefined) ||
      (tool?.posture.approval !== 'none' && call.effect !== 'read' && tool?.posture.isContained !== true);
    compare(before, isUnknown && asks ? ['approval-mode'] : builtIn);

    for (const { action, target, status, detail } of accesses) {
      if (action !== 'CONNECT' || status !== 'ok') continue;
      const neededAnswer = /^(?:It was approved|The rule \S+ allows)/.test(detail);
      compare(
        detail.startsWith('It was approved') ? 'ask' : 'allow',
        neededAnswer ? ['connection'] : [],
        target,
      );
    }
    return differences;
  }

  #factsOf(
    {
      agent,
      toolId,
      name = toolId.replace(/^local\/|^([^/]+)\//, (_, source?: string) => (source ? `${source}_` : '')),
      args,
      effect,
      host,
    }: TriedCall,
    installed?: RunnableTool,
  ): RuleFacts {
    const inputSchema = { type: 'object' as const, anyOf: [] };
    const inferred = inferTool({ name: toolId.slice(toolId.indexOf('/') + 1), inputSchema });
    const likely = 'command' in args ? 'execute' : inferred.effect === 'unknown' ? 'write' : inferred.effect;
    const standIn = clientToolOf(name, { kind: 'other', args }, '', () =>
      Promise.reject(new Error('It is only tried.')),
    );
    const tool =
      installed?.id === toolId
        ? installed
        : {
            ...standIn,
            id: toolId,
            source: toolId.split('/')[0] ?? '',
            folders: ['/'],
            listing: { name, inputSchema },
          };
    const connection =
      host === undefined
        ? undefined
        : {
            host: /:\d+$/.test(host) ? host : `${host}:443`,
            isPrivate: serverAddressOf(host).place !== 'public',
          };
    const labels = installed?.posture.labels ?? inferred.labels;
    return ruleFactsOf(this.#home, this.#paths, {
      agent,
      tool,
      args,
      effect: effect ?? likely,
      leavesMachine: labels.includes('outbound'),
      connection,
    });
  }
}

/** Runs the policy with the user's rules live, and each built-in rule matching only if it is among `matched`. */
function judged(forRules: RuleFacts, rules: RuleSet, matched: string[]): Decision {
  const table = RULES.flatMap((rule) =>
    rule.id.startsWith('rule-') ? [rule] : matched.includes(rule.id) ? [{ ...rule, when: () => true }] : [],
  );
  return decide({ forRules }, { ...NO_AGENT, rules }, table);
}

function userRuleIn({ decision, reasons }: Decision): string | null {
  const id = reasons.find(({ rule }) => rule === `rule-${decision}`)?.id;
  return typeof id === 'string' ? id : null;
}

/** Under a rule that restricts, `allow` is a natural way to write that it does not apply, and under one that allows, `ask`. */
function expectsNoMatch({ decision }: Example, rule: WrittenRule): boolean {
  return decision === 'none' || decision === (rule.decision === 'allow' ? 'ask' : 'allow');
}
