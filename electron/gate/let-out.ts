import type { Signal } from '#shared/audit-entries.ts';
import { revealConcealed } from '#shared/scan/concealment.ts';
import { findCredentials, withoutOverlaps } from '#shared/scan/credentials.ts';
import { scanText } from '#shared/scan/scan-text.ts';
import { addressesIn, hostOf } from '../flow/following.ts';
import type { OfferedTool } from '../offered-tool.ts';
import { PLACEHOLDER } from '../secrets/placeholders.ts';
import { AUTHOR } from './admit.ts';
import type { GateParts, Target } from './call.ts';
import { rewrite, type Rewriter } from './message-text.ts';
import { documentOf, inBase64 } from './write-back.ts';

/** Times the limit on text. Every agent waits for a scan, and media has a far higher limit. */
const SCANNED_OF_BLOBS = 4;

/** From which tool to which agent. */
export interface Passage extends Pick<Target, 'principal' | 'tool'>, Partial<Pick<Target, 'args'>> {
  callId: string;
  /** As in `ToolRun`. */
  wordless?: boolean | undefined;
  /** What a call that succeeded came back with. Errors, progress and logs tend to repeat what was sent. */
  isAnswer?: boolean;
  /** A prompt or a question is meant to instruct, so only concealment counts against it. */
  instructs?: boolean;
}

/**
 * The one way by which a tool's or a server's words reach an agent: results, errors, progress, logs, prompts,
 * resources, completions and requests for input. If it throws, they must not be sent.
 * `fit` holds them to the limits. It comes after masking, since a cut could split a secret.
 * `warn` puts a notice before words that the scanner flagged.
 */
export function letOut<Said extends object, Told>(
  gate: GateParts,
  passage: Passage,
  said: Said,
  fit: (masked: Said) => Told,
  warn = (told: Told) => told,
): Told {
  const replacer = replacerFor(gate, passage, said);
  const masked = maskFor(gate, passage, said, replacer);
  const told = fit(masked);
  if (passage.principal === AUTHOR || passage.wordless === true) return told;

  const { text, isWhole } = textIn(told, SCANNED_OF_BLOBS * gate.limits.resultTextBytes);
  const findings = scanText(text, (decoded) => gate.mask.text(decoded)).findings.filter(
    ({ verdict }) => !passage.instructs || verdict === 'block',
  );
  const [finding] = findings;
  const quote = finding?.text ?? null;
  if (finding || !isWhole || isUntrusted(passage)) expose(gate, passage, text, quote);
  if (!finding) return told;

  const rules = [...new Set(findings.map(({ rule }) => rule))].join(', ');
  signal(gate, passage, 'poisoning', `The scanner flagged a result (${rules}): “${quote}”`);
  const conceals = findings.some(({ verdict }) => verdict === 'block');
  // An answer may be a file, which a client could also save with an editor of its own.
  const keepsTypographic =
    passage.isAnswer === true && !passage.instructs && findings.every(({ verdict }) => verdict === 'block');
  const reveal = (each: string) => revealConcealed(each, { keepsTypographic, replace: replacer.replace });
  return warn(conceals ? fit(rewriteText(masked, reveal)) : told);
}

/** Picks the placeholder for a piece of text, and remembers it if the agent could write the answer back. */
interface Replacer {
  replace: (wanted: string, original: string) => string;
  noteShown: (text: string) => void;
}

function replacerFor({ exposures }: GateParts, passage: Passage, said: object): Replacer {
  const { principal, tool, args = {}, isAnswer = false } = passage;
  const document = isAnswer ? documentOf(tool, args) : undefined;
  if (document === undefined) return { replace: (wanted) => wanted, noteShown() {} };
  const { placeholders } = exposures.journalOf(principal);
  rewriteText(said, (text) => {
    // What only repeats an argument says nothing of the document.
    for (const [literal] of text.matchAll(PLACEHOLDER))
      if (tool.posture.effect === 'read' && !JSON.stringify(args).includes(literal))
        placeholders.noteLiteral(document, literal);
    return text;
  });
  return {
    replace: (wanted, original) => placeholders.replace(document, wanted, original),
    noteShown: (text) => placeholders.noteShown(document, text),
  };
}

function maskFor<Said>(gate: GateParts, passage: Passage, said: Said, replacer: Replacer): Said {
  const { principal, tool } = passage;
  const holder = holderOf(tool);
  const { writtenBack } = gate.exposures.journalOf(principal).placeholders;
  const hidesCredentials = principal.profile.maskCredentials;
  const kinds = new Set<string>();

  function maskText(text: string, key?: string): string {
    const secrets = gate.mask.find(text, { holder, key });
    const credentials = [
      ...findCredentials(text, key),
      ...writtenBack.find(text).map(({ name, ...span }) => ({ ...span, kind: name })),
    ].filter(({ start, end }) => !secrets.some((secret) => secret.start <= start && end <= secret.end));
    for (const { kind } of credentials) kinds.add(kind);
    const spans = withoutOverlaps([
      ...secrets.map(({ name, ...span }) => ({ ...span, wanted: `[secret:${name}]` })),
      ...(hidesCredentials ? credentials : []).map((span) => ({
        ...span,
        wanted: `[credential:${span.kind}]`,
      })),
    ]);
    if (spans.length === 0) return text;
    let masked = '';
    let done = 0;
    for (const { start, end, wanted } of spans) {
      masked += text.slice(done, start) + replacer.replace(wanted, text.slice(start, end));
      done = end;
    }
    masked += text.slice(done);
    replacer.noteShown(masked);
    return masked;
  }

  const masked = rewriteText(said, maskText, (value, key) => gate.mask.data(value, { holder, key }));
  if (kinds.size > 0 && principal !== AUTHOR) {
    const fate = hidesCredentials ? 'masked for the agent' : 'shown to the agent';
    signal(gate, passage, 'credential', `A result held a credential (${[...kinds].join(', ')}), ${fate}`);
  }
  return masked;
}

/** A server's tools share its secrets. A local tool has its own. */
export function holderOf({ id, source }: OfferedTool): string {
  return source === 'local' ? id : source;
}

function isUntrusted({ tool }: Passage): boolean {
  return tool.posture.labels.includes('untrusted');
}

function expose({ exposures, mask }: GateParts, passage: Passage, text: string, quote: string | null): void {
  const { principal, args = {}, callId, isAnswer = false } = passage;
  const source = {
    tool: passage.tool.listing.name,
    origin: hostOf(mask.text(addressesIn(args)[0] ?? '')) ?? null,
  };
  exposures.mark(principal, { ...source, passage: quote }, callId);
  // A trusted tool may be a decoder, to which the agent gave an address along with words that get flagged.
  const vouches = isAnswer && isUntrusted(passage);
  exposures.journalOf(principal).noteRead(text, { ...source, at: Date.now() }, vouches);
}

/** One call may let words out many times, as progress or as a listing that is shown again. */
function signal({ audit, buckets }: GateParts, passage: Passage, kind: Signal, summary: string): void {
  const { principal, tool, callId } = passage;
  if (buckets.take(`signal ${kind} ${callId}`, 1) > 0) return;
  audit.append({
    type: 'signal',
    signal: kind,
    summary,
    agent: principal.name,
    tool: tool.listing.name,
    callId,
  });
}

/** Every distinct text that the agent will see, as one, so that an order split over fields is read whole. */
function textIn(told: unknown, blobCharacters: number): { text: string; isWhole: boolean } {
  const texts = new Set<string>();
  const files = new Set<string>();
  rewrite(told, {
    text(text) {
      texts.add(text);
      return text;
    },
    media: (base64) =>
      inBase64(base64, (file) => {
        files.add(file);
        return file;
      }),
  });
  const filed = [...files].filter((file) => file !== '' && !texts.has(file)).join('\n');
  if (filed !== '') texts.add(filed.slice(0, blobCharacters));
  return { text: [...texts].join('\n'), isWhole: filed.length <= blobCharacters };
}

function rewriteText<Message>(
  message: Message,
  text: Rewriter['text'],
  number?: Rewriter['number'],
): Message {
  return rewrite(message, { text, number, media: (base64) => inBase64(base64, text) });
}
