import { countOf } from '#shared/count.ts';
import type { Mistake } from '#shared/user-rules.ts';
import type { AuditLog } from '../../../audit/audit-log.ts';
import { mapTexts } from '../../../base/map-texts.ts';
import { PortablePaths } from '../../../base/portable-paths.ts';
import { UserError } from '../../../base/user-error.ts';
import type { Studio } from '../../../gate/studio.ts';
import type { RuleTrials } from '../../../gate/user-rules/trials.ts';
import { mistakesError, readYaml } from '../../../policy/user-rules/read-yaml.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { Agents } from '../../../state/agents/agents.ts';
import type { Vault } from '../../../state/secrets/vault.ts';
import type { UserRules } from '../../../state/settings/user-rules.ts';
import type { Catalog } from '../../../tools/local/catalog.ts';
import type { ServerGrants } from '../../../tools/servers/server-grants.ts';
import type { ServerPolicy } from '../../../tools/servers/server-policy.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import type { UpstreamServer } from '../../../tools/servers/upstream-server.ts';
import { agentsSection } from './agents-section.ts';
import { itemsOf, Pins } from './pins.ts';
import { rulesSection } from './rules-section.ts';
import { setUpSchema, type SetUpFile } from './schema.ts';
import { withReferences, withValues } from './secret-references.ts';
import { withoutDefaults, type Applying, type Change, type Section } from './section.ts';
import { launchOf } from './server-entry.ts';
import { serversSection } from './servers-section.ts';
import { mismatchesOf, missingSecretsIn, outageOf, type MissingSecret, type Withheld } from './shortfalls.ts';
import { toolsSection } from './tools-section.ts';

interface SetUpParts {
  home: string;
  servers: Servers;
  serverPolicy: ServerPolicy;
  grants: ServerGrants;
  agents: Agents;
  userRules: UserRules;
  trials: RuleTrials;
  catalog: Catalog;
  studio: Studio;
  vault: Vault;
  audit: AuditLog;
  mask: Mask;
}

export interface SetUpSource {
  /** For messages. Nothing is read from it. */
  name: string;
  text: string;
}

export interface Plan {
  name: string;
  file: SetUpFile;
  changes: Change[];
  /** What is here and not in the file. */
  kept: string[];
}

/** Writes servers, agents, rules and tools as one file, and brings them in line with one. */
export class SetUp {
  readonly #parts: SetUpParts & { paths: PortablePaths; pins: Pins };
  readonly #agents: ReturnType<typeof agentsSection>;
  /** In the order of their changes: what limits an agent comes before what it could use. */
  readonly #sections: Section[];

  constructor(given: SetUpParts) {
    const paths = new PortablePaths(given.home);
    const parts = (this.#parts = { ...given, paths, pins: new Pins(paths, given.mask) });
    this.#agents = agentsSection(parts);
    this.#sections = [rulesSection(parts), this.#agents, serversSection(parts), toolsSection(parts)];
  }

  export(): { file: Record<string, unknown>; notes: string[] } {
    const notes: string[] = [];
    const written = this.#sections.flatMap((section) =>
      Object.entries(section.write((text) => notes.push(text))),
    );
    const { servers, agents, rules, ...rest } = Object.fromEntries(written);
    const file = withoutDefaults(
      { version: 1, servers, agents, rules, ...rest },
      { servers: {}, rules: [], tools: {} },
    );
    return { file, notes };
  }

  /** Throws all of the file's mistakes. It changes nothing and starts nothing. */
  plan({ name, text }: SetUpSource): Plan {
    const reading = readYaml(text, setUpSchema);
    if (reading.mistakes) throw mistakesError(name, reading.mistakes);
    const plan: Plan = { name, file: reading.value, changes: [], kept: [] };
    const mistakes: Mistake[] = [];
    for (const section of this.#sections)
      section.plan({
        file: plan.file,
        lineOf: reading.lineOf,
        addMistakes: (more) => void mistakes.push(...more),
        keep: (what) => void plan.kept.push(what),
        at: (path, planEntry) => {
          try {
            const change = planEntry();
            if (change)
              plan.changes.push({
                ...change,
                details: change.details.map((line) => this.#parts.mask.text(line)),
              });
          } catch (error) {
            if (!(error instanceof UserError)) throw error;
            mistakes.push({
              line: reading.lineOf(path),
              message: `${path.slice(0, 2).join('.')}: ${error.message}`,
            });
          }
        },
      });
    if (mistakes.length > 0)
      throw mistakesError(
        name,
        mistakes.toSorted((a, b) => a.line - b.line),
      );
    return plan;
  }

  /** Only for a plan that a person approved. It starts no server. Returns why some changes could not be made. */
  async apply({ name, file, changes }: Plan, applying: Applying): Promise<string[]> {
    if (changes.length === 0) return [];
    const { audit, mask } = this.#parts;
    const { by } = applying;
    const summary = `Approved ${countOf(changes.length, 'change')} from the set-up file ${name}`;
    audit.append({
      type: 'policy',
      action: 'config.apply',
      summary,
      by,
      before: null,
      after: changes.map(({ title }) => title),
    });
    const failures: string[] = [];
    for (const change of changes) {
      const failure = await change.make(applying);
      if (typeof failure === 'string') failures.push(mask.text(failure));
    }
    this.#agents.renewExceptions(file, by);
    for (const { server } of this.#serversOf(file)) this.acceptPinned(server);
    return failures;
  }

  /** Returns once each of the file's servers has listed its definitions, or has failed to. */
  async connect(file: SetUpFile): Promise<void> {
    const enabled = this.#serversOf(file).filter(({ server }) => server.record.enabled);
    await Promise.all(
      enabled.map(async ({ server }) => {
        await server.connection().refresh();
        this.acceptPinned(server);
      }),
    );
  }

  /** Accepts the definitions that pins wait for, unless one differs: then it is not the server that was reviewed. A warning was seen by whoever made the pin. */
  acceptPinned(server: UpstreamServer): void {
    const { pins, serverPolicy } = this.#parts;
    const waiting = new Map(server.record.pins);
    if (waiting.size === 0) return;
    const items = itemsOf(server).filter(({ name }) => waiting.has(name));
    if (items.some(({ name, definition }) => waiting.get(name) !== pins.of(definition))) return;
    serverPolicy.accept(server, { items, acceptWarnings: true }, 'host');
    for (const { name, state, fingerprint } of itemsOf(server)) {
      const pin = waiting.get(name);
      if (pin !== undefined && state === 'ACTIVE')
        this.#agents.bindExceptions(`${server.name}/${name}`, pin, fingerprint);
    }
  }

  mismatches(file: SetUpFile): Withheld[] {
    return this.#masked(
      this.#serversOf(file).flatMap(({ server, entry }) =>
        mismatchesOf(server, entry.definitions, this.#parts),
      ),
    );
  }

  /** With no file, for every server. */
  withheld(file?: SetUpFile): Withheld[] {
    const all = this.#parts.servers.all().map((server) => ({ server, entry: { definitions: {} } }));
    return this.#masked(
      (file ? this.#serversOf(file) : all).flatMap(({ server, entry }) => [
        ...outageOf(server),
        ...mismatchesOf(server, entry.definitions, this.#parts),
      ]),
    );
  }

  missingSecrets(file: SetUpFile): Promise<MissingSecret[]> {
    const { servers, vault, mask } = this.#parts;
    const launches = Object.entries(file.servers)
      .filter(([, { enabled }]) => enabled)
      .map(([name, entry]) => {
        const [stored, launch] = [servers.find(name)?.config, launchOf(entry)];
        return { name, launch: stored ? withValues(launch, withReferences(stored, mask).values) : launch };
      });
    return missingSecretsIn(launches, vault);
  }

  #serversOf(file: SetUpFile) {
    return Object.entries(file.servers).flatMap(([name, entry]) => {
      const server = this.#parts.servers.find(name);
      return server ? [{ server, entry }] : [];
    });
  }

  #masked(withheld: Withheld[]): Withheld[] {
    return mapTexts(withheld, (text) => this.#parts.mask.text(text));
  }
}
