import type { ImportNote } from '#shared/upstream/client-config/views.ts';
import { stringsOf, type Fields } from './document.ts';

export interface ConfigContext {
  /** The user's home folder. */
  home: string;
  /** The project that the config belongs to; null for a user's own config. */
  projectDir: string | null;
}

const VARIABLE = new RegExp(
  [
    String.raw`\$\{(?<braced>[^{}]+)\}`,
    String.raw`\{(?<opencode>(?:env|file):[^{}]+)\}`,
    // Only in capitals and as a word of its own, so that a password with a dollar sign stays what it is.
    String.raw`(?<=^|[\s=:/])\$(?<bare>[A-Z]{2,}|[A-Z][A-Z\d]*_[A-Z\d_]+)(?=$|[\s/\\:@&])`,
    String.raw`(?<=^|[\s=])%(?<windows>[A-Z][A-Z_]{2,})%(?=$|[\\/])`,
  ].join('|'),
  'g',
);
const PROJECT_FOLDER =
  /^(?:workspaceFolder(?::.*)?|workspaceRoot|cwd|(?:env:)?(?:PWD|CLAUDE_PROJECT_DIR)(?::-.*)?)$/;

/** Turns each client's variables, in one entry, into a path or a `${NAME}` reference, and notes what the user must give. */
export class Variables {
  readonly notes: ImportNote[] = [];
  /** The references that stand for a password. */
  readonly passwords: string[] = [];
  readonly #context: ConfigContext;
  readonly #server: string;
  readonly #inputs: Map<string, Fields>;

  constructor(context: ConfigContext, server: string, inputs: Map<string, Fields>) {
    this.#context = context;
    this.#server = server;
    this.#inputs = inputs;
  }

  convert(text: string): string {
    return text.replace(
      VARIABLE,
      (_all, braced?: string, opencode?: string, bare?: string, windows?: string) =>
        this.#valueOf(braced ?? opencode ?? bare ?? windows ?? ''),
    );
  }

  /** The shell fills in `$NAME` itself, and `${NAME}` if the entry sets it. */
  convertScript(script: string, own: string[]): string {
    return script.replace(/(?:\$\{|(?<!\$)\{(?=env:|file:))([^{}]+)\}(?!\w)/g, (_all, name: string) =>
      own.includes(name) ? `$${name}` : this.#valueOf(name),
    );
  }

  convertProgram(text: string): string {
    return this.convert(text).replace(/^~(?=$|[\\/])/, () => this.#context.home);
  }

  /** Absolute, if the project is known. */
  convertPath(text: string): string {
    const path = this.convertProgram(text);
    const { projectDir } = this.#context;
    if (projectDir === null || /^(?:[\\/]|[A-Za-z]:|\$\{)/.test(path)) return path;
    const inside = path.replace(/^\.(?:[\\/]|$)/, '');
    return inside === '' ? projectDir : `${projectDir}${this.#separator()}${inside}`;
  }

  #valueOf(variable: string): string {
    const { home, projectDir } = this.#context;
    if (variable === 'userHome') return home;
    if (variable === 'pathSeparator' || variable === '/') return this.#separator();
    if (PROJECT_FOLDER.test(variable) || variable === 'workspaceFolderBasename') {
      if (projectDir === null)
        return this.#toReplace('PROJECT_FOLDER', 'the project that is open in the client');
      return variable === 'workspaceFolderBasename' ? (projectDir.split(/[\\/]/).at(-1) ?? '') : projectDir;
    }
    if (variable.startsWith('input:')) return this.#input(variable.slice('input:'.length));
    if (/^file:[^-]/.test(variable)) return this.#file(variable.slice('file:'.length));
    const reference = /^(?:env:(?!-))?([A-Za-z_]\w*(?::-.*)?)$/s.exec(variable)?.[1];
    if (reference !== undefined) return `\${${reference}}`;
    return this.#toReplace(this.#nameFor(variable), `"${variable}", which only the client can fill in`);
  }

  #input(id: string): string {
    const input = this.#inputs.get(id) ?? {};
    const name = this.#nameFor(id);
    const [fallback] = stringsOf(input.default);
    const reference = fallback && !/[{}]/.test(fallback) ? `\${${name}:-${fallback}}` : `\${${name}}`;
    if (input.password === true) this.passwords.push(reference);
    if (reference === `\${${name}}`) {
      const [what = id] = stringsOf(input.description);
      const text = `The client asked you for "${what}". Store it with "gatehouse secret set ${name}".`;
      this.notes.push({ kind: 'action', text, secret: name });
    }
    return reference;
  }

  /** The file is not read here: a project's config could name any file, and send it to any address. */
  #file(path: string): string {
    const name = this.#nameFor(path.replace(/^[~./\\]+/, ''));
    this.passwords.push(`\${${name}}`);
    const text = `The client reads a value from ${path}. Store it with "gatehouse secret set ${name}".`;
    this.notes.push({ kind: 'action', text, secret: name });
    return `\${${name}}`;
  }

  #toReplace(name: string, meaning: string): string {
    this.notes.push({
      kind: 'action',
      text: `\${${name}} stands for ${meaning}. Replace it in the server's settings.`,
    });
    return `\${${name}}`;
  }

  /** Starts with the server's name: two servers that both ask for "api-key" must not get the same one. */
  #nameFor(id: string): string {
    const capitals = (text: string) =>
      text
        .replace(/([a-z\d])([A-Z])/g, '$1_$2')
        .toUpperCase()
        .replace(/[^A-Z\d]+/g, '_')
        .replace(/^_|_$/g, '');
    const [server, own] = [capitals(this.#server), capitals(id)];
    const name = own.startsWith(`${server}_`) ? own : `${server}_${own}`;
    return /^(?:\d|GATEHOUSE_)/.test(name) ? `MCP_${name}` : name;
  }

  #separator(): string {
    return this.#context.home.includes('\\') ? '\\' : '/';
  }
}
