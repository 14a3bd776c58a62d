// A reader for the part of Seatbelt's profile language that Gatehouse writes. It is a model, and not macOS.
// The names were checked against Chromium's and Codex's profiles.

const OPERATIONS =
  `default process-fork process-exec process-info* signal sysctl-read ipc-posix-sem ipc-posix-shm
  pseudo-tty mach-lookup file-read* file-read-data file-read-metadata file-write* file-write-unlink file-ioctl
  network-bind network-inbound network-outbound system-socket`.split(/\s+/);

/** Takes `sandbox-exec`'s arguments. Throws at a syntax error, an unknown name or a parameter with no value. */
export function readProfile([flag, text, ...definitions]) {
  if (flag !== '-p' || definitions.some((word, index) => (word === '-D') !== (index % 2 === 0)))
    throw new Error('Not arguments of sandbox-exec');
  const params = new Map(definitions.filter((word) => word !== '-D').map((word) => word.split(/=(.*)/s, 2)));
  const [version, ...forms] = parse(text);
  if (version.join(' ') !== 'version 1') throw new Error('No version');
  const rules = forms.map(([action, ...rest]) => {
    const operations = rest.filter((part) => !Array.isArray(part));
    const isKnown = operations.length > 0 && operations.every((name) => OPERATIONS.includes(name));
    if (!['allow', 'deny'].includes(action) || !isKnown)
      throw new Error(`Unknown rule: ${[action, ...operations].join(' ')}`);
    return { action, operations, filters: rest.filter(Array.isArray).map((form) => filterOf(form, params)) };
  });

  /** The last match decides. macOS is reported to try an operation's own rules before its wildcard's, so both ways must agree. */
  return (operation, subject) => {
    const matching = rules.filter(
      ({ filters }) => filters.length === 0 || filters.some((test) => test(subject)),
    );
    const last = (covers) => matching.findLast(({ operations }) => operations.some(covers))?.action;
    const isOwn = (name) => name === operation;
    const isWildcard = (name) => name.endsWith('*') && operation.startsWith(name.slice(0, -1));
    const otherwise = last((name) => name === 'default');
    const inOrder = last((name) => isOwn(name) || isWildcard(name)) ?? otherwise;
    return inOrder === (last(isOwn) ?? last(isWildcard) ?? otherwise) ? inOrder : 'unclear';
  };
}

function parse(text) {
  const open = [[]];
  for (const [token] of text.matchAll(/#?"[^"]*"|[^\s()"]+|\S/g)) {
    if (token === '"' || (token === ')' && open.length === 1)) throw new Error(`A stray ${token}`);
    const item = token === ')' ? open.pop() : token;
    if (token === '(') open.push([]);
    else open.at(-1).push(item);
  }
  if (open.length > 1) throw new Error('An unclosed list');
  return open[0];
}

function filterOf([name, ...args], params) {
  const text = (form = args[0]) => {
    const value = form[0] === 'param' ? params.get(text(form[1])) : /^#?"(.*)"$/.exec(form)?.[1];
    if (value === undefined) throw new Error(`Not a string: ${form}`);
    return value;
  };
  const inner = (forms) => forms.map((form) => filterOf(form, params));
  const having = (key, value) => (subject) => subject[key] === value;
  switch (name) {
    case 'literal':
      return having('path', text());
    case 'subpath': {
      const folder = text();
      return ({ path }) => `${path}/`.startsWith(`${folder}/`);
    }
    case 'regex': {
      if (/\(\?|\{\d|\\[a-z]/i.test(text())) throw new Error(`Beyond Seatbelt's expressions: ${text()}`);
      const pattern = new RegExp(text());
      return ({ path = '' }) => pattern.test(path);
    }
    case 'global-name':
    case 'extension':
      return having(name, text());
    case 'target':
    case 'socket-domain':
      return having(name, args[0]);
    case 'sysctl-name-prefix': {
      const start = text();
      return ({ sysctl = '' }) => sysctl.startsWith(start);
    }
    case 'require-all':
    case 'require-not': {
      const tests = inner(args);
      return (subject) => tests.every((test) => test(subject)) === (name === 'require-all');
    }
    case 'local':
    case 'remote': {
      if (args[0] === 'unix-socket') return inner(args.slice(1))[0];
      const [, host, port] = /^(\*|localhost):(\*|\d+)$/.exec(text(args[1] ?? '"*:*"')) ?? [];
      if (args[0] !== 'ip' || !host) throw new Error(`Not an address: ${args.join(' ')}`);
      return ({ [name]: end }) =>
        end !== undefined && [host, port].every((part, at) => ['*', end.split(':')[at]].includes(part));
    }
    default:
      throw new Error(`Unknown filter: ${name}`);
  }
}
