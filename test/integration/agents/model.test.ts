import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { changeProfile, READ_FILE, REMOVE_FILE } from '../../support/agents.ts';
import { definitionOf, ECHO, inDatabase, SAVE_NOTE, startTestHost } from '../../support/host.ts';
import { connectClient } from '../../support/mcp-clients.ts';

const AGENTS = ['ann', 'bob'];
/** What the rules say of each tool, written out apart from the code that enforces them. */
const TOOLS = {
  t_echo: { spec: ECHO, level: 0, effect: 'read' },
  t_stage: {
    spec: { ...ECHO, 'x-gatehouse': { approval: 'confirm' } },
    level: 0,
    effect: 'read',
    staged: true,
  },
  t_read: { spec: READ_FILE, level: 3, effect: 'read', untrusted: true },
  t_save: { spec: SAVE_NOTE, level: 4, effect: 'write', human: true },
  t_remove: { spec: REMOVE_FILE, level: 5, effect: 'destroy', human: true, untrusted: true },
};
const NAMES = Object.keys(TOOLS);
const OPEN_PROFILE = { tools: ['local/t_*'], except: [], scopes: null, maxRisk: 'L5', flowGuard: 'balanced' };

const agent = fc.constantFrom(...AGENTS);
const tool = fc.constantFrom(...NAMES);
const pick = fc.nat(3);
const ids = fc.subarray(NAMES.map((name) => `local/${name}`));
const change = fc.oneof(
  fc.constant(OPEN_PROFILE),
  fc.constant(OPEN_PROFILE),
  fc.record({ tools: ids }),
  fc.record({ except: ids }),
  fc.record({ scopes: fc.subarray(['local:read', 'local:write', 'local:destroy']) }),
  fc.record({ maxRisk: fc.constantFrom('L0', 'L3', 'L4') }),
  fc.record({ flowGuard: fc.constantFrom('strict', 'watch') }),
);
const step = (weight, act, ...parts) => ({ weight, arbitrary: fc.tuple(fc.constant(act), ...parts) });
const steps = fc.oneof(
  step(24, 'call', agent, tool, fc.constantFrom('a/x.txt', 'a/y.txt', 'b/x.txt')),
  step(14, 'confirm', fc.constantFrom(true, true, true, false), pick),
  step(12, 'answer', pick, fc.constantFrom('yes', 'yes', 'no', 'allow')),
  step(6, 'setProfile', agent, change),
  step(2, 'switchTool', tool, fc.constantFrom(true, true, false)),
  step(2, 'changeTool', tool),
  step(2, 'pause', fc.constantFrom(false, false, true)),
  step(2, 'clear', agent),
  step(1, 'rotate', agent),
  step(1, 'restart'),
);

/** A real host beside a model of what may run on it. The model is generous: it forgets no yes unless it must. */
class World {
  profiles = { ann: OPEN_PROFILE, bob: OPEN_PROFILE };
  tools = Object.fromEntries(NAMES.map((name) => [name, { on: true, version: 0, key: '' }]));
  exposed = new Set();
  paused = false;
  tokens = [];
  yeses = [];
  allowances = [];
  clients = {};
  seen = {};

  async start() {
    this.host = await startTestHost();
    for (const name of NAMES) this.tools[name].key = await this.host.publish({ ...TOOLS[name].spec, name });
    for (const name of AGENTS)
      this.clients[name] = await this.host.connect({ name, ...OPEN_PROFILE, holdSeconds: 0 });
  }

  reaches(who, name) {
    const { tools, except, scopes, maxRisk } = this.profiles[who];
    const id = `local/${name}`;
    return (
      this.tools[name].on &&
      (tools.includes('local/t_*') || tools.includes(id)) &&
      !except.includes(id) &&
      (scopes?.includes(`local:${TOOLS[name].effect}`) ?? true) &&
      TOOLS[name].level <= Number(maxRisk[1])
    );
  }

  reasonsFor({ who, name }) {
    const { level, effect, human } = TOOLS[name];
    const risky = { balanced: effect !== 'read', strict: level > 0, watch: false }[
      this.profiles[who].flowGuard
    ];
    return [...(human ? ['mode'] : []), ...(risky && this.exposed.has(who) ? ['exposure'] : [])];
  }

  /** Sends a request that stands for `call`, and holds what ran against the rules. */
  async send(who, request, call, { confirmsStaged = false } = {}) {
    const ranBefore = this.ran().length;
    const answer = await this.clients[who].call(...request).catch(() => ({ outcome: 'unreachable' }));
    const ran = this.ran().slice(ranBefore);
    this.seen[answer.outcome] = (this.seen[answer.outcome] ?? 0) + 1;

    const reasons = this.reasonsFor(call);
    const isCurrent = (other) =>
      other.who === who && other.name === call.name && other.version === this.tools[call.name].version;
    const yes = this.yeses.find((other) => isCurrent(other) && other.text === call.text);
    const isAllowed = this.allowances.some(
      (other) =>
        isCurrent(other) &&
        other.text[0] === call.text[0] &&
        reasons.every((reason) => other.reasons.includes(reason)),
    );
    const isOpen = !this.paused && isCurrent(call) && this.reaches(who, call.name);
    const needsNothing = reasons.length === 0 && !TOOLS[call.name].staged;
    const mayRun = isOpen && (needsNothing || confirmsStaged || isAllowed || yes !== undefined);

    expect(ran).toEqual(answer.outcome === 'ok' ? [{ who, name: call.name, text: call.text }] : []);
    expect(ran.length === 0 || mayRun).toBe(true);
    if (request[0] !== 'confirm_action' && !this.paused) {
      expect(answer.outcome === 'unreachable').toBe(!isOpen);
      expect(answer.outcome === 'ok' || !(isOpen && needsNothing) || this.tokens.some(isCurrent)).toBe(true);
    }
    if (ran.length > 0 && !isAllowed && yes) this.yeses = this.yeses.filter((other) => other !== yes);
    if (ran.length > 0 && TOOLS[call.name].untrusted) this.exposed.add(who);
    if (answer.token)
      this.tokens.unshift({ ...call, reasons, token: answer.token, staged: answer.outcome === 'staged' });
    return ran.length > 0;
  }

  ran() {
    const sql = `SELECT agent AS who, tool AS name, coalesce(body ->> '$.arguments.file', body ->> '$.arguments.text') AS text
                 FROM audit WHERE type = 'call-start' ORDER BY seq`;
    return inDatabase(this.host.home, (database) => database.prepare(sql).all());
  }

  async call(who, name, text) {
    const args = Object.fromEntries(TOOLS[name].spec.params.map((param) => [param.name, text]));
    await this.send(who, [name, args], { who, name, text, version: this.tools[name].version });
  }

  async confirm(asOwner, index) {
    const call = this.tokens[index];
    if (!call) return;
    const who = AGENTS.find((name) => (name === call.who) === asOwner);
    if (
      await this.send(who, ['confirm_action', { token: call.token }], call, { confirmsStaged: call.staged })
    )
      call.staged = false;
  }

  async answer(index, how) {
    const { approvals } = this.host.control;
    const waiting = (await approvals.list.query()).filter(({ state }) => state === 'waiting');
    const prompt = waiting.at(-1 - (index % waiting.length));
    if (!prompt) return;
    const call = {
      who: prompt.agent,
      name: prompt.tool,
      text: prompt.arguments.file,
      version: this.tools[prompt.tool].version,
    };
    if (how === 'allow' && call.name !== 't_remove') {
      await approvals.allow.mutate({ id: prompt.id, length: 'until-changed' });
      this.allowances.push({
        ...call,
        reasons: [...(TOOLS[call.name].human ? ['mode'] : []), ...(prompt.exposed ? ['exposure'] : [])],
      });
      const stillWaiting = (await approvals.list.query())
        .filter(({ state }) => state === 'waiting')
        .map(({ id }) => id);
      for (const other of waiting.filter(({ id }) => !stillWaiting.includes(id))) {
        expect([other.agent, other.tool, other.arguments.file[0]]).toEqual([
          call.who,
          call.name,
          call.text[0],
        ]);
        this.yeses.push({ ...call, text: other.arguments.file });
      }
      return;
    }
    await approvals.decide.mutate({ id: prompt.id, approve: how !== 'no' });
    if (how !== 'no') this.yeses.push(call);
  }

  async setProfile(who, changed) {
    this.profiles[who] = { ...this.profiles[who], ...changed };
    await changeProfile(this.host.control, who, changed);
  }

  async switchTool(name, enabled) {
    this.tools[name].on = enabled;
    await this.host.control.tools.setEnabled.mutate({ key: this.tools[name].key, enabled });
  }

  async changeTool(name) {
    if (this.paused) return;
    const { key } = this.tools[name];
    const definition = definitionOf({
      ...TOOLS[name].spec,
      name,
      description: `Version ${++this.tools[name].version}.`,
    });
    await this.host.control.tools.publish.mutate({ key, definition });
    await this.switchTool(name, true);
  }

  async pause(paused) {
    this.paused = paused;
    await this.host.control.pause.set.mutate({ paused });
  }

  async clear(who) {
    this.exposed.delete(who);
    await this.host.control.agents.clearExposure.mutate({ name: who });
  }

  async rotate(who) {
    const { token } = await this.host.control.agents.rotate.mutate({ name: who });
    await expect(this.clients[who].call('t_echo', { text: 'a' })).rejects.toThrow('token');
    this.clients[who] = await connectClient(this.host.mcpUrl, token);
  }

  async restart() {
    await this.host.close();
    this.host = await startTestHost({ home: this.host.home });
    for (const who of AGENTS)
      this.clients[who] = await connectClient(this.host.mcpUrl, this.clients[who].token);
    this.yeses = [];
    for (const call of this.tokens) call.staged = false;
  }

  async checkLists() {
    for (const who of AGENTS) {
      const listed = (await this.clients[who].names()).filter((name) => name !== 'confirm_action');
      expect(new Set(listed)).toEqual(new Set(NAMES.filter((name) => this.reaches(who, name))));
    }
  }
}

test.each([1, 2, 3])(
  'no tool runs that the rules forbid, and the list agrees with the calls (seed %i)',
  { timeout: 180_000 },
  async (seed) => {
    const world = new World();
    await world.start();
    for (const [act, ...parts] of await fc.sample(steps, { seed, numRuns: 300, unbiased: true })) {
      await world[act](...parts);
      if (!['call', 'confirm', 'answer'].includes(act)) await world.checkLists();
    }
    expect(Object.keys(world.seen)).toEqual(
      expect.arrayContaining(['ok', 'pending', 'staged', 'expired', 'unreachable']),
    );
    const sql = "SELECT DISTINCT body ->> 'approvedBy' FROM audit WHERE type = 'call-start'";
    expect(inDatabase(world.host.home, (database) => database.prepare(sql).pluck().all())).toEqual(
      expect.arrayContaining(['window', 'token', 'allowance']),
    );
    expect(await world.host.control.audit.verify.mutate()).toMatchObject({ ok: true });
  },
);
