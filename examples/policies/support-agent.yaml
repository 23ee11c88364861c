# A support agent that talks to customers. It looks things up, answers and makes small refunds by itself.
# The application starts each task with the signed-in customer, which the model cannot change:
#   guard.startTask({ goal, user: "c-1042", attributes: { email: "ana@example.org" } })
# Change example.com, the amounts, and the names of tools and arguments to your own.
tools:
  search_help:
    tier: low
    effect: read

  find_orders:
    tier: low
    effect: read

  send_email:
    tier: medium # runs when each recipient and link is vouched for, as attributes.email is
    effect: send
    targets: [to, cc, bcc]
    maxAttempts: 5

  refund:
    tier: high # needs a reviewer, unless the rule small-refund lifts that
    maxAttempts: 5
    approval: { timeout: 4h }
    schema:
      type: object
      required: [customer, order, amount]
      additionalProperties: false
      properties:
        customer: { type: string }
        order: { type: string }
        amount: { type: number, exclusiveMinimum: 0, maximum: 5000 }
        reason: { type: string, maxLength: 500 }

  close_account:
    tier: critical # needs two reviewers
    effect: destroy
    approval: { timeout: 2d }

agents:
  support:
    servesPublic: true # what a customer types vouches for nothing
    tools: [search_help, find_orders, send_email, refund, close_account]

trusted: ["*@example.com", "https://help.example.com/*"]

totals:
  to_customer: { tools: [refund], sum: args.amount, per: args.customer, within: 30d }
  to_everyone: { tools: [refund], sum: args.amount, per: all, within: 24h }

rules:
  - name: own-account-only
    tools: [find_orders, refund, close_account]
    when: user == null || args.customer != user
    then: deny
    message: You can act only for the customer who is signed in.

  # A total includes the call being judged, so many small refunds cannot add up past it.
  - name: small-refund
    tools: [refund]
    when: args.amount <= 50 && totals.to_customer <= 100
    then: allow

  - name: daily-refunds
    tools: [refund]
    when: totals.to_everyone > 2000
    then: hold
