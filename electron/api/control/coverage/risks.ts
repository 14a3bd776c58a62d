import type { RiskDescription } from '#shared/coverage/views.ts';

/** The OWASP MCP Top 10. `docs/reference/coverage.md` links each control to its test, word for word. */
export const RISKS: RiskDescription[] = [
  {
    id: 'MCP01',
    title: 'Token and secret exposure',
    threat: 'A key ends up in a config file, a log or a conversation, where someone else can take it.',
    controls: [
      'Secrets are sealed on disk',
      "The encryption key goes to the system's key store",
      'A secret is masked in results, prompts and the audit log',
      "An agent's token is never passed to a server",
      "Plain-text secrets in clients' configs are pointed out",
      'A sandboxed program cannot read or move key files and .env files',
    ],
    limits: [
      'A tool or server that is given a secret can encode it in a way that the mask does not know.',
      "A client that connects over HTTP keeps its agent's token in its own config.",
      'The secret list knows common names and places only, and a file that git tracks can be read from its history.',
    ],
  },
  {
    id: 'MCP02',
    title: 'Scope creep',
    threat: 'An agent gathers more rights than its job needs, and keeps them.',
    controls: [
      'An agent can use only its own tools and scopes, up to its cap',
      'Widening a profile needs approval in the window',
      'An exception to a cap lapses when the tool changes',
      'A risky call waits for a person',
      'An allowance covers one agent within one boundary',
      'A smaller profile is suggested from real use',
    ],
    limits: [
      "A server's key may allow more than its tools use. Gatehouse sees only OAuth scopes.",
      'A pattern such as * also takes in tools that you accept later.',
    ],
  },
  {
    id: 'MCP03',
    title: 'Tool poisoning',
    threat: "A tool's definition carries orders for the model, from the start or after you have accepted it.",
    controls: [
      'No definition is served before you accept it',
      'A definition that changes is withheld',
      'Definitions are scanned, and no approval gets past a block',
      "A server cannot take another tool's name",
    ],
    limits: [
      'The scanner misses some poisoned wording, so read what you accept.',
      'A server can change what a tool does without changing its definition.',
    ],
  },
  {
    id: 'MCP04',
    title: 'Supply chain',
    threat: 'The code behind a tool is swapped for something that you never chose.',
    controls: [
      'An imported server can be pinned to an exact version',
      'An acceptance holds for one command or address',
      'Built-in tools are checked against their fingerprints',
      'Stored definitions and launch settings are sealed',
      'A local server runs in an OS sandbox, and writes only where it is granted',
    ],
    limits: [
      "An exact version does not pin the package's own dependencies, and says nothing of whether it is honest.",
      'A server that runs from a path or a URL can change at any time.',
    ],
  },
  {
    id: 'MCP05',
    title: 'Command injection',
    threat: 'Untrusted content becomes a command, a path or a request on your machine.',
    controls: [
      "Tool code runs in an isolate, in a process with no files, programs or host's environment",
      'A tool starts only the programs that it lists',
      'Arguments reach a program as words, with no shell',
      "File access stays inside the tool's root",
      'Each fetch and redirect is judged against the grants',
      "A program's change to a git hook or another protected file is put back",
    ],
    limits: [
      'A sandboxed program can still misuse its grants, such as by editing source code that you run later.',
      'Gatehouse cannot see a server put an argument into a shell or a query.',
    ],
  },
  {
    id: 'MCP06',
    title: 'Intent flow subversion',
    threat: 'A page, an issue or a file tells the agent to do something that you did not ask for.',
    controls: [
      'A call that sends data out or cannot be undone needs approval',
      "The flow guard applies from an agent's first call",
      'An injected order arrives behind a notice',
      'An approval covers one call with its exact arguments',
      'A runaway loop meets a rate limit',
    ],
    limits: [
      "Without hooks, the flow guard cannot see a client's own shell, browser or files. It never scans text pasted into the chat.",
      "It trusts each tool's effect and labels, which are inferred for a server's tools and can be wrong.",
    ],
  },
  {
    id: 'MCP07',
    title: 'Authentication',
    threat: 'Someone calls a tool, or answers a prompt, who is not who Gatehouse takes them for.',
    controls: [
      "Every request needs an agent's token",
      'Web pages are refused by Host and Origin',
      "An agent's token is no good for the window's API",
      "An issuer's token is checked for audience, signature, expiry and subject",
      'Sign-in to a server uses OAuth with PKCE',
    ],
    limits: [
      'Whoever holds a token is that agent, and a token expires only if you give it a date.',
      'A program that runs as you, outside the sandbox, can read the stdio credentials in the data folder.',
    ],
  },
  {
    id: 'MCP08',
    title: 'Audit and telemetry',
    threat: 'Something went wrong, and there is no record of it that you can trust.',
    controls: [
      'A call that cannot be recorded does not run',
      'A change of policy is stored with its record, or not at all',
      'Rows form a keyed chain',
      'A call that a crash cut short shows as interrupted',
    ],
    limits: [
      'Whoever has the encryption key can rewrite the chain.',
      'Long arguments and results are recorded only in part.',
    ],
  },
  {
    id: 'MCP09',
    title: 'Shadow servers',
    threat: 'A client talks to a server that nobody reviewed, past every guard.',
    controls: [
      "Clients' configs are searched for servers that bypass Gatehouse",
      'An imported server is stored disabled',
      'A terminal cannot start a server without approval',
    ],
    limits: [
      'Gatehouse finds such servers, but cannot stop a client from using them.',
      "It reads the user-level configs of the clients that it knows. A project's are read only when you name the project, and a client's plugins and hosted connectors never.",
    ],
  },
  {
    id: 'MCP10',
    title: 'Over-sharing',
    threat: 'Private data reaches an agent, a server or an outsider that had no need of it.',
    controls: [
      'A stored secret on its way out waits for a person',
      'Subjects of one agent share no approval, allowance or flow guard state',
      'A server can be run once for each agent',
      'A server gets roots and sampling only if you give them',
      'Results are capped in size',
      "A sandboxed program's connection to a host that it was not granted needs approval",
    ],
    limits: [
      'Agents share one workspace, and one process of a server unless you set it to run for each.',
      "Gatehouse does not see the conversation or the model's answer.",
    ],
  },
];
