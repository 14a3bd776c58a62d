const ENDINGS = ['', '.ts', '.js', '.json', '/index.ts', '/index.js'];

export function isOwnFile(specifier: string): boolean {
  return /^\.\.?(?:\/|$)/.test(specifier);
}

/** The files that an import may mean, the likeliest first. Paths start in the folder of the tool's own file. */
export function filesMeantBy(specifier: string, importer: string): string[] {
  const parts: string[] = [];
  for (const part of [...importer.split('/').slice(0, -1), ...specifier.split('/')]) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '.' && part !== '') parts.push(part);
  }
  const path = parts.join('/') || 'index';
  return [...ENDINGS.map((ending) => path + ending), path.replace(/\.(m?)js$/, '.$1ts')];
}

const IN_PLACE_OF_NODE: [RegExp, string][] = [
  [/^fs$/, 'safety.fs, with a file grant'],
  [/^(?:https?|http2|net|tls|dns|dgram)$/, 'fetch, with the host among its grants'],
  [/^child_process$/, 'safety.exec, with the command among its grants'],
  [/^crypto$/, 'the global crypto'],
  [/^(?:url|querystring)$/, 'the globals URL and URLSearchParams'],
  [/^(?:buffer|string_decoder|util)$/, 'TextEncoder, TextDecoder, atob and btoa'],
  [/^path$/, 'a package that needs no Node, such as pathe'],
  [/^zlib$/, 'a package that needs no Node, such as fflate'],
  [/^timers$/, 'the global setTimeout'],
  [/^(?:process|os)$/, 'secrets or input for what it needs to know'],
  [
    /^(?:assert|events|module|perf_hooks|readline|stream|tty|vm|worker_threads)$/,
    'a package that runs in a browser',
  ],
];

/** What to do about an import of one of Node's modules. Undefined for any other import. */
export function nodeImportProblem(specifier: string): string | undefined {
  const [name = ''] = specifier.replace(/^node:/, '').split('/');
  const instead = IN_PLACE_OF_NODE.find(([names]) => names.test(name))?.[1];
  if (instead === undefined && !specifier.startsWith('node:')) return undefined;
  return `"${specifier}" is part of Node, which the sandbox does not have. Use ${instead ?? 'a package that runs in a browser'}.`;
}

const IN_PLACE_OF_GLOBAL: [RegExp, string][] = [
  [/^process$/, 'secrets or input for what it needs to know'],
  [/^Buffer$/, 'TextEncoder, TextDecoder, atob and btoa'],
  [/^Abort(?:Controller|Signal)$/, 'timeoutMs to limit the call'],
  [/^Headers$/, 'a plain object'],
  [/^performance$/, 'Date.now()'],
];

/** What to use for a global that Node has and the sandbox lacks. */
export function inPlaceOfGlobal(name: string): string | undefined {
  return IN_PLACE_OF_GLOBAL.find(([names]) => names.test(name))?.[1];
}

export function describePackages(packages: { name: string; version: string }[]): string {
  return packages.map(({ name, version }) => `${name} ${version}`).join(', ');
}
