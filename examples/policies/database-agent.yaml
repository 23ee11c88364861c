# Agents that answer questions from a PostgreSQL database. One only reads; the other may also ask to change it.
# Change the dialect, the folder, the time zone, and the names of tools and arguments to your own.
#
# The check knows what a statement does, not whose rows it reads or how long it takes. Give each tool a database role
# with only the grants that it needs, and a statement timeout.
tools:
  list_tables:
    tier: low
    effect: read

  query:
    tier: low
    effect: read
    args:
      sql:
        kind: sql
        required: true
        dialect: postgres
        allow: [select]
        functions: [] # your own functions that only read, such as billing.balance

  change_rows:
    tier: high # a reviewer reads each statement
    maxAttempts: 10
    approval: { timeout: 30m }
    args:
      sql: { kind: sql, required: true, dialect: postgres, allow: [select, insert, update, delete, transaction] }

  migrate:
    tier: critical # any statement, with two reviewers
    effect: destroy
    maxAttempts: 3
    approval: { timeout: 1d }

  export_csv:
    tier: low
    args:
      sql: { kind: sql, required: true, dialect: postgres }
      path: { kind: path, required: true, base: /srv/exports, within: [/srv/exports], except: [".*"] }

agents:
  analyst:
    tools: [list_tables, query, export_csv]
  maintainer:
    tools: [list_tables, query, change_rows, migrate]

totals:
  queries: { tools: [query, export_csv], per: user, within: 1h }
  exports: { tools: [export_csv], per: user, within: 24h }

rules:
  - name: query-flood
    tools: [query, export_csv]
    when: totals.queries > 600
    then: deny
    message: This user has run too many queries in the last hour. Stop and tell them.

  - name: many-exports
    tools: [export_csv]
    when: totals.exports > 10
    then: hold

  - name: migrate-in-office-hours
    tools: [migrate]
    when: >-
      now.getDayOfWeek("Europe/Paris") in [0, 6]
      || now.getHours("Europe/Paris") < 9
      || now.getHours("Europe/Paris") >= 17
    then: deny
    message: Migrations run on weekdays from 9 to 17, Paris time.
