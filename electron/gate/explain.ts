import type { ExplainedDecision } from '#shared/decision.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { decide, explainDecision, worstCaseOf } from '../policy/decide.ts';
import type { Facts } from '../policy/facts.ts';
import type { Principal } from '../state/agents/principal.ts';
import type { FactFinder } from './find-facts.ts';
import type { Prompts } from './prompts.ts';

/** Says what would happen to a call that arrived now. Nothing runs, is counted or is logged. */
export class Explainer {
  readonly #facts: FactFinder;
  readonly #prompts: Prompts;

  constructor(facts: FactFinder, prompts: Prompts) {
    this.#facts = facts;
    this.#prompts = prompts;
  }

  /** Without `args`, the rules about arguments are left out. */
  explain(principal: Principal, name: string, args?: Arguments): ExplainedDecision {
    const { profile } = principal;
    const hasExpired = Date.now() >= (profile.expiresAt ?? Infinity);
    const facts: Facts = {
      invalidCredential: hasExpired ? 'token' : null,
      ...this.#factsAbout(principal, name, args),
    };
    return explainDecision(decide(facts, this.#facts.policyFor(principal)));
  }

  #factsAbout(principal: Principal, name: string, args: Arguments | undefined): Facts {
    const found = this.#facts.aboutTool({ name });
    if (!found.tool) return found;
    const target = { principal, tool: found.tool, args: args ?? {} };
    const worst = worstCaseOf(found.tool);
    if (!args)
      return { ...this.#facts.aboutCall(target, worst), forRules: this.#facts.forRules(target, worst) };
    const checked = this.#facts.aboutArguments(target);
    const approval = checked.realArgs && this.#prompts.findOpen(target)?.facts(target);
    const call = { ...checked.call, irreversible: checked.call.irreversible ?? checked.call.onceConnected };
    return {
      ...this.#facts.aboutCall(target, call),
      args: checked.args,
      forRules: checked.forRules,
      approval: approval ?? null,
    };
  }
}
