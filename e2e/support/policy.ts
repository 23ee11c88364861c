export const POLICY = `# Support desk
tools:
  read_ticket: { tier: low, effect: read }
  find_order: { tier: low, effect: read, maxAttempts: 2 }
  send_email: { tier: medium, effect: send, targets: [to] }
  refund:
    tier: high # money leaves
  quick_refund: { tier: high, approval: { timeout: 3s } }
  close_account: { tier: critical, effect: destroy }
  export_customers: { tier: blocked }
agents:
  planner:
    tools: [read_ticket]
    delegatesTo: [support]
  support:
    tools: [read_ticket, find_order, send_email, refund, quick_refund, close_account, export_customers]
`;
