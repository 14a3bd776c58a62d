import type { Signal } from '#shared/audit-entries.ts';
import type { Limits } from '#shared/limits.ts';
import { revealConcealed } from '#shared/scan/concealment.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import { findCredentials, withoutOverlaps } from '../../scanning/credentials.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import { PLACEHOLDER } from '../../scanning/masking/placeholders.ts';
import { scanText } from '../../scanning/scan-text.ts';
import { AUTHOR } from '../../state/agents/identities.ts';
import { RateBuckets } from '../../state/agents/rate-buckets.ts';
import type { Exposures } from '../../state/exposure/exposures.ts';
import { addressesIn, hostOf } from '../../state/exposure/following.ts';
import type { Target } from '../call.ts';
import { documentOf } from '../documents.ts';
import { inBase64 } from '../write-back.ts';
import { rewrite, type Rewriter } from './message-text.ts';

/** Times the limit on text. Every agent waits for a scan, and media has a far higher limit. */
const SCANNED_OF_BLOBS = 4;

/** From which tool to which agent. */
export interface Delivery extends Pick<Target, 'principal' | 'tool'>, Partial<Pick<Target, 'args'>> {
  callId: string;
  /** As in `ToolRun`. */
  hasNoServerText?: boolean | undefined;
  /** What a call that succeeded came back with. Errors, progress and logs tend to repeat what was sent. */
  isAnswer?: boolean;
  /** A prompt or a question is meant to instruct, so only concealment counts against it. */
  instructs?: boolean;
}

/**
 * Masks and scans all that a tool or a server says to an agent: results, errors, progress, logs, prompts,
 * resources, completions and requests for input.
 */
export class OutputFilter {
  readonly #exposures: Exposures;
  readonly #mask: Mask;
  readonly #audit: AuditLog;
  readonly #limits: Limits;
  readonly #buckets = new RateBuckets();

  constructor(exposures: Exposures, mask: Mask, audit: AuditLog, limits: Limits) {
    this.#exposures = exposures;
    this.#mask = mask;
    this.#audit = audit;
    this.#limits = limits;
  }

  /**
   * If it throws, the message must not be sent.
   * `fit` holds them to the limits. It comes after masking, since a cut could split a secret.
   * `warn` puts a notice before words that the scanner flagged.
   */
  filter<Said extends object, Told>(
    delivery: Delivery,
    said: Said,
    fit: (masked: Said) => Told,
    warn = (told: Told) => told,
  ): Told {
    const replacer = this.#replacerFor(delivery, said);
    const masked = this.#maskFor(delivery, said, replacer);
    const told = fit(masked);
    if (delivery.principal === AUTHOR || delivery.hasNoServerText === true) return told;

    const { text, isWhole } = textIn(told, SCANNED_OF_BLOBS * this.#limits.resultTextBytes);
    const findings = scanText(text, (decoded) => this.#mask.text(decoded)).findings.filter(
      ({ verdict }) => !delivery.instructs || verdict === 'block',
    );
    const [finding] = findings;
    const quote = finding?.text ?? null;
    if (finding || !isWhole || isUntrusted(delivery)) this.#expose(delivery, text, quote);
    if (!finding) return told;

    const rules = [...new Set(findings.map(({ rule }) => rule))].join(', ');
    this.#signal(delivery, 'poisoning', `The scanner flagged a result (${rules}): “${quote}”`);
    const conceals = findings.some(({ verdict }) => verdict === 'block');
    // An answer may be a file, which a client could also save with an editor of its own.
    const keepsTypographic =
      delivery.isAnswer === true &&
      !delivery.instructs &&
      findings.every(({ verdict }) => verdict === 'block');
    const reveal = (each: string) => revealConcealed(each, { keepsTypographic, replace: replacer.replace });
    return warn(conceals ? fit(rewriteText(masked, reveal)) : told);
  }

  #replacerFor(delivery: Delivery, said: object): Replacer {
    const { principal, tool, args = {}, isAnswer = false } = delivery;
    const document = isAnswer && delivery.hasNoServerText !== true ? documentOf(tool, args) : undefined;
    if (document === undefined) return { replace: (wanted) => wanted, noteShown() {} };
    const { placeholders } = this.#exposures.journalOf(principal);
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

  #maskFor<Said>(delivery: Delivery, said: Said, replacer: Replacer): Said {
    const { principal, tool } = delivery;
    const holder = holderOf(tool);
    const { writtenBack } = this.#exposures.journalOf(principal).placeholders;
    const hidesCredentials = principal.profile.maskCredentials;
    const kinds = new Set<string>();

    const maskText = (text: string, key?: string): string => {
      const secrets = this.#mask.find(text, { holder, key });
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
    };

    const masked = rewriteText(said, maskText, (value, key) => this.#mask.data(value, { holder, key }));
    if (kinds.size > 0 && principal !== AUTHOR) {
      const fate = hidesCredentials ? 'masked for the agent' : 'shown to the agent';
      this.#signal(delivery, 'credential', `A result held a credential (${[...kinds].join(', ')}), ${fate}`);
    }
    return masked;
  }

  #expose(delivery: Delivery, text: string, quote: string | null): void {
    const { principal, args = {}, callId, isAnswer = false } = delivery;
    const source = {
      tool: delivery.tool.listing.name,
      origin: hostOf(this.#mask.text(addressesIn(args)[0] ?? '')) ?? null,
    };
    this.#exposures.mark(principal, { ...source, passage: quote }, callId);
    // A trusted tool may be a decoder, to which the agent gave an address along with words that get flagged.
    const journal = this.#exposures.journalOf(principal);
    const vouches = isAnswer && isUntrusted(delivery) && !(journal.hasRunCommand && readsFiles(delivery));
    journal.noteRead(text, { ...source, at: Date.now() }, vouches);
  }

  /** One call may let words out many times, as progress or as a listing that is shown again. */
  #signal(delivery: Delivery, kind: Signal, summary: string): void {
    const { principal, tool, callId } = delivery;
    if (this.#buckets.take(`signal ${kind} ${callId}`, 1) > 0) return;
    this.#audit.append({
      type: 'signal',
      signal: kind,
      summary,
      agent: principal.name,
      tool: tool.listing.name,
      callId,
    });
  }
}

/** Picks the placeholder for a piece of text, and remembers it if the agent could write the answer back. */
interface Replacer {
  replace: (wanted: string, original: string) => string;
  noteShown: (text: string) => void;
}

/** A server's tools share its secrets. A local tool has its own. */
export function holderOf({ id, source }: RunnableTool): string {
  return source === 'local' ? id : source;
}

function readsFiles({ tool: { machine, grants, posture } }: Delivery): boolean {
  const hasFolders =
    machine !== undefined && !machine.isBrowser && machine.read.length + machine.write.length > 0;
  return (
    hasFolders || grants?.fileRead === true || (posture.effect === 'execute' && machine?.isBrowser !== true)
  );
}

function isUntrusted({ tool }: Delivery): boolean {
  return tool.posture.labels.includes('untrusted');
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
