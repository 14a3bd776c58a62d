# Keeps agents away from production. Change the names to yours.
rules:
  - id: no-production-database
    args: { database: prod* }
    decision: deny
    reason: Production is changed through migrations only.
    examples:
      - { tool: db/query, args: { database: prod-eu }, decision: deny }
      - { tool: db/query, args: { database: staging }, decision: none }
  - id: no-production-hosts
    hosts: '*.prod.example.com'
    decision: deny
    reason: Use staging.
    examples:
      - { tool: web/fetch, args: { url: 'https://api.prod.example.com/users' }, decision: deny }
  - id: ask-before-deploying
    commands: [terraform apply, kubectl apply, helm upgrade]
    decision: ask
    examples:
      - { tool: shell/run, args: { command: cd infra && terraform -chdir=eu apply }, decision: ask }
