import type { ModelMessage } from 'ai';

const LONGEST = 64;

/**
 * OpenAI and Anthropic refuse a whole request for one tool name with a dot, say, which MCP allows. So such a name
 * has an alias towards the model, and the gate, the log and the chat see the real one.
 */
export class ToolAliases {
  readonly #aliases = new Map<string, string>();
  readonly #names = new Map<string, string>();

  constructor(offered: string[]) {
    const { fit = [], unfit = [] } = Object.groupBy(offered, (name) =>
      fitted(name) === name ? 'fit' : 'unfit',
    );
    for (const name of [...fit, ...unfit.toSorted()]) {
      let alias = fitted(name);
      for (let count = 2; this.#names.has(alias); count++) alias = fitted(name, `_${count}`);
      this.#aliases.set(name, alias);
      this.#names.set(alias, name);
    }
  }

  /** Earlier calls may name a tool that is gone, or that the model made up. */
  aliasOf(name: string): string {
    return this.#aliases.get(name) ?? fitted(name);
  }

  nameOf(alias: string): string {
    return this.#names.get(alias) ?? alias;
  }

  applyTo(message: ModelMessage): ModelMessage {
    if (typeof message.content === 'string') return message;
    const content = message.content.map((part) =>
      'toolName' in part ? { ...part, toolName: this.aliasOf(part.toolName) } : part,
    );
    return { ...message, content } as ModelMessage;
  }
}

function fitted(name: string, suffix = ''): string {
  return (name.replaceAll(/[^\w-]/g, '_') || '_').slice(0, LONGEST - suffix.length) + suffix;
}
