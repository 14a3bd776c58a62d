# Asks about more than Gatehouse does by itself.
rules:
  - id: ask-before-deleting
    effects: [destroy, admin]
    decision: ask
    examples:
      - { tool: files/delete_file, decision: ask }
  - id: ask-before-migrations
    effects: [write, destroy]
    paths: migrations
    decision: ask
    reason: A migration may already have run.
    examples:
      - { tool: files/write_file, args: { path: /shop/db/migrations/001.sql }, decision: ask }
  - id: no-personal-files
    paths: [~/Documents, ~/Pictures]
    decision: deny
    examples:
      - { tool: files/read_file, args: { path: ~/Documents/tax.pdf }, decision: deny }
