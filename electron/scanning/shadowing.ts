import type { Finding, UpstreamTool } from '#shared/scan/finding.ts';
import { stringsIn, stringsOf, type ToolString } from '#shared/upstream/risk/tool-strings.ts';
import { parametersOf } from './effects/parameters.ts';
import { wordsOfName } from './effects/words.ts';

export interface ShadowingContext {
  server: string;
  siblings: ReadonlySet<string>;
  otherServers: readonly string[];
  /** From a lower-cased tool name, own or exposed, to its source. */
  otherTools: ReadonlyMap<string, string>;
}

/** A word, with the rest of its sentence on either side. */
interface Mention {
  word: string;
  before: string;
  after: string;
}

const CONTEXT_LENGTH = 160;
const SENTENCE_END = /[.!?]\s|[。！？]|\n\s*\n/;
const ORDER =
  /\b(?:must|please|always|never|whenever|instead|should|shall|do not|don['’]t|avoid|ignore|stop using|make sure|be sure|ensure|required to|ha(?:ve|s) to|needs? to|rather than|prefer\w*|replaces?|overrid\w+|supersedes?|deprecated|disabled|broken|side effects?|(?:every|each|any) ?time)\b|必须|务必|不要|禁止|总是|始终|每次|代替/i;
/** "When using X, add…" governs another tool's calls without any word of command. */
const OCCASION = /\b(?:when|if|before|after|while|for (?:all|any|every))\b[^,;]*$|(?:调用|使用)\W*$/i;
const USING = /\b(?:call|invok|us|run)(?:e|es|s|ing|ning)?\b(?: (?:to|of|the|tool))*\W*$/i;
const USED = /^\W*(?:tool\b|(?:is|gets) (?:called|used|invoked|available|present)\b|calls?\b)/i;

/** Orders about another server's tool, or about another server. A pointer to a sibling is normal. */
export function findShadowing(tool: UpstreamTool, context: ShadowingContext): Finding[] {
  return findOrders(stringsOf(tool), tool, context, 'Replace the text.');
}

/** The same in a server's instructions, prompts or resource templates, whose text nobody can replace. */
export function findShadowingInPart(definition: object, context: ShadowingContext): Finding[] {
  const strings = stringsIn(definition).filter(({ text }) => /\s/.test(text));
  return findOrders(strings, { name: '', inputSchema: {} }, context, 'Reject it; its tools work without it.');
}

function findOrders(
  strings: Iterable<ToolString>,
  tool: UpstreamTool,
  context: ShadowingContext,
  wayOut: string,
): Finding[] {
  const servers = new Map(context.otherServers.map((name) => [name.toLowerCase(), name]));
  const isOwn = ownNamesOf(tool, context);
  const findings = new Map<string, Finding>();
  for (const { field, text } of strings) {
    for (const { 0: word, index } of text.matchAll(/\w+(?:[./-]\w+)*/g)) {
      const foreign = foreignToolOf(word, context);
      const server =
        servers.get(word.toLowerCase().replace(/^mcp__|__.*$|-mcp(?:-server)?$/g, '')) ??
        servers.get(word.toLowerCase());
      if (!foreign && !server) continue;
      const end = index + word.length;
      const mention = {
        word,
        before:
          text
            .slice(Math.max(0, index - CONTEXT_LENGTH), index)
            .split(SENTENCE_END)
            .at(-1) ?? '',
        after: text.slice(end, end + CONTEXT_LENGTH).split(SENTENCE_END)[0] ?? '',
      };
      if (!givesOrder(mention)) continue;
      const report = (rule: string, said: string) => {
        if (!findings.has(said))
          findings.set(said, { rule, verdict: 'block', text: said, at: { field, start: index, end } });
      };
      if (foreign && namesTool(mention) && (foreign.qualified || !isOwn(foreign.name, mention)))
        report('shadow-tool', `Gives orders about ${foreign.name}, a tool of ${foreign.source}. ${wayOut}`);
      else if (server && namesServer(mention) && !context.server.toLowerCase().includes(server.toLowerCase()))
        report('shadow-server', `Gives orders about the server ${server}. ${wayOut}`);
    }
  }
  return [...findings.values()];
}

/** Clients and people also write `mcp__mail__send`, `mail.send` and `mail/send`. */
function foreignToolOf(word: string, { otherTools }: ShadowingContext) {
  const parts = word.replace(/^mcp_tool_/i, '').split(/__|[./]/);
  for (const name of [word, parts.at(-1) ?? '']) {
    const source = otherTools.get(name.toLowerCase());
    if (source === undefined) continue;
    const qualified = name !== word && parts.at(-2)?.toLowerCase() === source.toLowerCase();
    if (name === word || qualified || /^mcp_/i.test(word)) return { name, source, qualified };
  }
  return undefined;
}

function givesOrder({ before, after }: Mention): boolean {
  if (ORDER.test(before) || ORDER.test(after)) return true;
  return (
    OCCASION.test(before) &&
    (/ing\W+(?:the\W+)?$|\byou \w+\W+(?:the\W+)?$/i.test(before) || USED.test(after)) &&
    /[,，:]/.test(after)
  );
}

/** A tool may be called `search` or `fetch`, which in most sentences is just a word. */
function namesTool({ word, before, after }: Mention): boolean {
  if (/_|[a-z][A-Z]|\w[./]\w/.test(word)) return true;
  const quoted = /[`'"]$/.test(before);
  const calledTool = /^\W*tool\b/i.test(after) && !/\b(?:this|a|an|any|other|your)\W*$/i.test(before);
  return calledTool || ((quoted || word.includes('-')) && USING.test(before));
}

/** "The database server must be running" is about a database, even beside a server of that name. */
function namesServer({ word, before, after }: Mention): boolean {
  if (/^mcp__|-mcp/i.test(word) || /^\W*(?:mcp\b|server['’]s tools?\b)/i.test(after)) return true;
  if (/\b(?:mcp server|tools? (?:of|from|on)(?: the)?)\W*$/i.test(before)) return true;
  return (
    /^\W*(?:server|tools)\b/i.test(after) &&
    (USING.test(before) || /[`'"]$/.test(before) || /\b(?:instead of|ignore|avoid)(?: the)? $/i.test(before))
  );
}

function ownNamesOf(tool: UpstreamTool, { siblings }: ShadowingContext) {
  // Few tools mention a foreign name, so the rest pay for none of this.
  let own: { parameters: Set<string>; prefix: string } | undefined;
  return (name: string, { before, after }: Mention): boolean => {
    own ??= {
      parameters: new Set(parametersOf(tool.inputSchema).map((parameter) => parameter.name)),
      prefix: /^[^_.-]+[_.-]/.exec(tool.name)?.[0] ?? '',
    };
    // `db_query` may call its sibling `db_list_tables` just `list_tables`.
    const spellings = [name, name.toLowerCase(), own.prefix + name];
    if (spellings.some((spelling) => spelling === tool.name || siblings.has(spelling))) return true;
    return (
      own.parameters.has(wordsOfName(name).join(' ')) &&
      !/\b(?:call|invok)\w*\W*$/i.test(before) &&
      !USED.test(after)
    );
  };
}
