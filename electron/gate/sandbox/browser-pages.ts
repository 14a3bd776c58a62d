import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import { sharedIdOf } from '../../state/agents/principal.ts';
import type { Target } from '../call.ts';

/** Tools that put the agent's own words, or a file, into the page. */
const TYPES = /_(?:type|fill\w*|select\w*|press_key|file_upload|upload_file|drop|handle_dialog)$/;
/** Chromium's own traffic, which starts with it and follows any form. */
const BROWSERS_OWN =
  /(?:^|\.)(?:(?:content-autofill|update|optimizationguide-pa|safebrowsing)\.googleapis\.com|clients\d*\.google\.com|gvt1\.com):\d+$/;

/** The page that an agent's browser has open. */
export class Page {
  /** `HOST:PORT`. */
  readonly host: string;
  /** Whether the agent has typed into it since it loaded. Any request could then carry that. */
  isTyped = false;
  /** Resolves with whether the connection to its host was allowed. Undefined until one is judged. */
  opened: Promise<boolean> | undefined;
  /** Whether one of the user's rules matched that connection, so that only an approval could open it. */
  wasRuled = false;
  #connections = new AbortController();

  constructor(host: string) {
    this.host = host;
  }

  /** Its connections last across calls, until the agent types or goes elsewhere. */
  get lease(): AbortSignal {
    return this.#connections.signal;
  }

  disconnect(): void {
    this.#connections.abort();
    this.#connections = new AbortController();
  }
}

/** A browser is judged by the page that it has open: reading it and following its links send nothing. */
export class BrowserPages {
  readonly #pages = new Map<string, { setup: string; source: string; page: Page }>();

  /** The page that a call works on. `named` is the host of a URL in its arguments. */
  enter({ principal, tool }: Target, named: string | undefined): Page | undefined {
    if (tool.machine?.isBrowser !== true) return undefined;
    const key = JSON.stringify([tool.source, sharedIdOf(principal)]);
    const last = this.#pages.get(key);
    if (named !== undefined) {
      last?.page.disconnect();
      this.#pages.set(key, { setup: tool.setup, source: tool.source, page: new Page(named) });
    } else if (last?.setup !== tool.setup) this.#pages.delete(key);
    if (typesIntoPage(tool)) this.#noteTyping(tool.source);
    return this.#pages.get(key)?.page;
  }

  hostOf({ principal, tool }: Target): string | undefined {
    const open = this.#pages.get(JSON.stringify([tool.source, sharedIdOf(principal)]));
    return open?.setup === tool.setup ? open.page.host : undefined;
  }

  /** Agents may share one browser, so it counts for the page of each. */
  #noteTyping(source: string): void {
    for (const { source: other, page } of this.#pages.values()) {
      if (other !== source) continue;
      page.isTyped = true;
      page.disconnect();
    }
  }
}

export function typesIntoPage({ id, source, posture }: RunnableTool): boolean {
  return TYPES.test(`_${id.slice(source.length + 1)}`) || posture.effect === 'execute';
}

export function isBrowsersOwn(host: string): boolean {
  return BROWSERS_OWN.test(host);
}
