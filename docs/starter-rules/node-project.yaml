# Fewer prompts in a Node project.
rules:
  - id: run-checks
    commands: [npm test, npm run lint, npm run build]
    decision: allow
    reason: These run the project's own code, outside the sandbox where the client has none.
    examples:
      - { tool: shell/run, args: { command: npm run lint && npm test }, decision: allow }
      - { tool: shell/run, args: { command: npm test; npm publish }, decision: none }
  - id: read-documentation
    effects: read
    hosts: [nodejs.org, developer.mozilla.org]
    decision: allow
    examples:
      - { tool: _client/fetch, args: { url: 'https://nodejs.org/api/fs.html' }, decision: allow }
