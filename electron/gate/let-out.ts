import { isUtf8 } from 'node:buffer';
import type { Signal } from '#shared/audit-entries.ts';
import { revealConcealed } from '#shared/scan/concealment.ts';
import { findCredentials, maskCredentials } from '#shared/scan/credentials.ts';
import { scanText } from '#shared/scan/scan-text.ts';
import { addressesIn, hostOf } from '../flow/following.ts';
import { AUTHOR } from './admit.ts';
import type { GateParts, Target } from './call.ts';
import { rewrite } from './message-text.ts';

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
  const masked = maskFor(gate, passage, said);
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
  return warn(conceals ? fit(rewriteText(masked, revealConcealed)) : told);
}

function maskFor<Said>(gate: GateParts, passage: Passage, said: Said): Said {
  const { principal } = passage;
  const kinds = new Set<string>();
  function maskText(text: string): string {
    const masked = gate.mask.text(text);
    const found = findCredentials(masked);
    for (const { kind } of found) kinds.add(kind);
    return found.length > 0 && principal.profile.maskCredentials ? maskCredentials(masked) : masked;
  }
  const masked = rewriteText(said, maskText, (value) => gate.mask.data(value));
  if (kinds.size > 0 && principal !== AUTHOR) {
    const fate = principal.profile.maskCredentials ? 'masked for the agent' : 'shown to the agent';
    signal(gate, passage, 'credential', `A result held a credential (${[...kinds].join(', ')}), ${fate}`);
  }
  return masked;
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
    media(base64) {
      files.add(textOfBlob(base64) ?? '');
      return base64;
    },
  });
  const filed = [...files].filter((file) => file !== '' && !texts.has(file)).join('\n');
  if (filed !== '') texts.add(filed.slice(0, blobCharacters));
  return { text: [...texts].join('\n'), isWhole: filed.length <= blobCharacters };
}

/** A text file may come as a blob. */
function textOfBlob(base64: string): string | undefined {
  const bytes = Buffer.from(base64, 'base64');
  return isUtf8(bytes) ? bytes.toString() : undefined;
}

/** A blob that is not text would only be damaged. */
function rewriteText<Message>(
  message: Message,
  text: (text: string) => string,
  number: (value: unknown) => unknown = (value) => value,
): Message {
  function media(base64: string): string {
    const before = textOfBlob(base64);
    if (before === undefined) return base64;
    const after = text(before);
    return after === before ? base64 : Buffer.from(after).toString('base64');
  }
  return rewrite(message, { text, number, media });
}
