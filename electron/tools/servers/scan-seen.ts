import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { scanPart, scanTool, toolNamesOf } from '#shared/scan/definitions/scan-definition.ts';
import type { Finding, UpstreamTool } from '#shared/scan/finding.ts';
import { INSTALLATION, VERSION } from '../../base/installation.ts';
import { sha256 } from '../../base/tokens.ts';
import type { Seen } from './seen.ts';

export interface SeenScanner {
  /** False if it must scan everything. */
  isUpToDate: boolean;
  part(name: string, definition: object): Finding[];
  /** With the description that a person wrote in place of the server's, if any. */
  tool(definition: UpstreamTool, replacement: string | null): Finding[];
  /** All that is known, if anything was scanned since this was last asked. */
  takeNews(): Scans | undefined;
}

/** Findings by the hash of a definition. `basis` stands for all else that they depend on. They are stored sealed. */
export const scansSchema = z.object({
  basis: z.string(),
  findings: z.record(z.string(), z.array(z.custom<Finding>())),
});
export type Scans = z.infer<typeof scansSchema>;

/** Of all a server's definitions as JSON. Its calls wait while they are scanned. */
const MOST_CHARACTERS = 8_000_000;
const PAST_THE_LIMIT: Finding = {
  rule: 'too-long',
  verdict: 'block',
  text: "Comes after the first 8 million characters of its server's definitions, too many to check.",
};

export const NOT_SCANNED: Finding = {
  rule: 'not-scanned',
  verdict: 'block',
  text: 'Gatehouse was updated and is scanning it again.',
};

let rulesVersion: string | undefined;

/** In a checkout the rules change without a new release, so their source counts too. */
function versionOfRules(): string {
  const sources = globSync(['scan/**/*.{ts,json}', 'upstream/risk/tool-strings.ts', '*.ts'], {
    cwd: join(INSTALLATION.root, 'shared'),
  });
  const texts = sources
    .toSorted()
    .map((path) => readFileSync(join(INSTALLATION.root, 'shared', path), 'utf8'));
  return sha256(JSON.stringify([VERSION, ...texts]));
}

function hashOf(name: string, json: string): string {
  return sha256(`${name} ${json}`);
}

/** Stands in during a rescan and scans nothing. The earlier findings keep each tool's level where it was. */
export function outdatedScanner(earlier: Scans | undefined): SeenScanner {
  const recall = (name: string, definition: object) =>
    earlier?.findings[hashOf(name, JSON.stringify(definition))] ?? [];
  return {
    isUpToDate: false,
    part: recall,
    tool: (definition, replacement) =>
      recall(definition.name, definition).filter(
        ({ at }) => replacement === null || at?.field !== 'description',
      ),
    takeNews: () => undefined,
  };
}

/** A server is reviewed at each start and each decision about it, so only what `earlier` lacks is scanned. */
export function createScanner({ tools }: Seen, earlier: Scans | undefined): SeenScanner {
  const names = toolNamesOf(tools.map(({ definition }) => definition));
  const basis = sha256(JSON.stringify([(rulesVersion ??= versionOfRules()), ...names]));
  const stored = earlier?.basis === basis ? earlier.findings : {};
  const byHash: Scans['findings'] = {};
  const byName = new Map<string, Finding[]>();
  let characters = 0;
  let hasNews = false;

  function recallOrScan(name: string, definition: object, scan: () => Finding[]): Finding[] {
    const json = JSON.stringify(definition);
    characters += json.length;
    if (characters > MOST_CHARACTERS) return [PAST_THE_LIMIT];
    const hash = hashOf(name, json);
    hasNews ||= stored[hash] === undefined;
    return (byHash[hash] = stored[hash] ?? scan());
  }

  function once(name: string, definition: object, scan: () => Finding[]): Finding[] {
    const findings = byName.get(name) ?? recallOrScan(name, definition, scan);
    byName.set(name, findings);
    return findings;
  }

  return {
    isUpToDate: earlier?.basis === basis,
    part: (name, definition) => once(name, definition, () => scanPart(definition, names)),
    tool(definition, replacement) {
      const asSent = once(definition.name, definition, () => scanTool(definition, names));
      if (replacement === null) return asSent;
      // No model reads the server's description now, but it still says what kind of server this is.
      const replaced = asSent
        .filter(({ at }) => at?.field === 'description')
        .map((finding): Finding => ({ ...finding, verdict: 'note', text: `Not passed on: ${finding.text}` }));
      return [...scanTool({ ...definition, description: replacement }, names), ...replaced];
    },
    takeNews() {
      const news = hasNews ? { basis, findings: byHash } : undefined;
      hasNews = false;
      return news;
    },
  };
}
