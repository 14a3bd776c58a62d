import type { AskedFor } from '#shared/approval-views.ts';
import { placesIn, type Place } from '#shared/argument-places.ts';
import type { Boundary } from '#shared/boundary.ts';
import { isRecord } from '#shared/is-record.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { decide } from '../policy/decide.ts';
import type { RunnableTool } from '../runtime/runnable-tool.ts';
import { isCovered, isTargetKey } from '../state/approvals/call-boundary.ts';
import type { CallPaths } from '../state/approvals/call-paths.ts';
import type { Target, ToolSource } from './call.ts';
import type { JudgedCall } from './effects/call-effects.ts';
import type { FactFinder } from './find-facts.ts';
import { availableTools } from './tool-list.ts';

const ANY_TEXT = 'x';
const DEEPEST = 3;

interface RelatedParts {
  tools: ToolSource;
  facts: FactFinder;
  paths: CallPaths;
}

/** A call that waits, with the allowance that its prompt offers. */
interface Asked {
  target: Target;
  call: JudgedCall;
  boundary: Boundary;
  askedFor: AskedFor[];
}

/** The other tools that can be allowed with a call. One that would ask all the same is left out. */
export function relatedTools(parts: RelatedParts, asked: Asked): RunnableTool[] {
  const { target, call, boundary } = asked;
  if (boundary.some(({ kind }) => kind === 'command')) return [];
  const related = availableTools(parts.tools.offer(), target.principal.profile).filter(
    (other) => other !== target.tool && isRelated(other, target.tool, call),
  );
  const names = [target.tool, ...related].map(({ listing }) => listing.name);
  const argumentsFor = argumentsLike(asked);
  return related.filter((tool) =>
    wouldRun(parts, asked, { ...target, tool, args: argumentsFor(tool.listing.inputSchema) }, names),
  );
}

/** The tools that one piece of work may also need. An allowance for a read never brings writes with it. */
function isRelated({ source, posture }: RunnableTool, asked: RunnableTool, call: JudgedCall): boolean {
  if (source !== asked.source || posture.effect === 'execute') return false;
  // A person who asked to see each call of one tool does not lose that by allowing another.
  if (posture.approval === 'human' && asked.posture.approval !== 'human') return false;
  // A push that could be forced is such a tool. Its calls that do destroy are never covered.
  if (posture.effect === 'destroy')
    return (
      posture.isContained && posture.approval !== 'human' && call.host !== undefined && call.effect !== 'read'
    );
  if (posture.effect === asked.posture.effect) return true;
  const isBrowsing = asked.machine?.isBrowser === true;
  const isOrdinary =
    posture.effect === 'write' ? call.effect !== 'read' || isBrowsing : posture.effect === 'read';
  const couldAsk =
    posture.effect === 'write' || posture.labels.includes('outbound') || call.host !== undefined;
  return source !== 'local' && posture.approval !== 'human' && isOrdinary && couldAsk;
}

function wouldRun({ facts, paths }: RelatedParts, asked: Asked, like: Target, tools: string[]): boolean {
  const { principal, tool, args } = like;
  const { call, forRules } = facts.aboutArguments(like, { host: asked.call.host });
  if (!isCovered(asked.boundary, paths.ofBoundary(tool, asked.boundary), { tool, args, ...call }, paths))
    return false;
  const allowances = [{ id: '', answers: asked.askedFor, tools, newSources: [] }];
  const known = { ...facts.aboutCall(like, call), forRules, allowances, isConfirmed: true };
  return decide(known, facts.policyFor(principal)).decision === 'allow';
}

/** Makes up the plainest arguments for another tool that point where the asked call does. */
function argumentsLike({ target: { args }, boundary }: Asked): (schema: unknown) => Arguments {
  const places = [...placesIn(args)].filter(({ isProse }) => !isProse);
  const folder = boundary.find(({ kind }) => kind === 'folder')?.value;
  const inFolder: Partial<Record<Place['role'], string>> =
    folder === undefined ? {} : { folder: folder || '.', file: `${folder || '.'}/${ANY_TEXT}` };

  function valueFor(name: string, schema: unknown, isRequired: boolean, depth: number): unknown {
    const { type, items } = isRecord(schema) ? schema : {};
    if (type === 'boolean') return undefined;
    if (type === 'array' && depth < DEEPEST) return valueFor(name, items, isRequired, depth + 1);
    if (type === 'object') return depth < DEEPEST && isRequired ? fieldsFor(schema, depth + 1) : undefined;
    const [place] = placesIn({ [name]: ANY_TEXT });
    const given = Object.hasOwn(args, name) ? args[name] : undefined;
    const namesPlace = [...placesIn({ [name]: given })].some(({ isProse }) => !isProse);
    if (given !== undefined && (namesPlace || isTargetKey(name))) return given;
    // A tracker's issue key names its project only by its form.
    const issueKey = `${places.find(({ role }) => role === 'repository')?.text}-1`;
    if (!place && !isTargetKey(name))
      return [...placesIn({ [name]: issueKey })].some(({ role }) => role === 'repository')
        ? issueKey
        : ANY_TEXT;
    const same = places.find(({ role }) => role === place?.role)?.text ?? (place && inFolder[place.role]);
    return same ?? (isRequired ? ANY_TEXT : undefined);
  }

  function fieldsFor(schema: unknown, depth = 0): Arguments {
    const { properties, required } = isRecord(schema) ? schema : {};
    return Object.fromEntries(
      Object.entries(isRecord(properties) ? properties : {}).flatMap(([name, inner]) => {
        const value = valueFor(name, inner, Array.isArray(required) && required.includes(name), depth);
        return value === undefined ? [] : [[name, value]];
      }),
    );
  }

  return fieldsFor;
}
