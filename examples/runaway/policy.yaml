tools:
  fetch_page:
    tier: low
    effect: read
    # The site permits a burst of 2. A request arrives a little after it is allowed, so one of those is kept spare.
    rate: { perMinute: 30, burst: 1, per: host }
    # The breaker needs no setting: three 429s in a row open it.
  save_page: { tier: low }
  publish: { tier: low }

context:
  settings:
    initial: { interval: 2 }
    personOnly: [interval]

agents:
  planner:
    tools: []
    delegatesTo: [executor, auditor]
    sendsTo: [executor]
  executor:
    tools: [fetch_page, save_page, publish]
    budget: { calls: 50 }
    context: { read: [settings], write: [settings] }
    sendsTo: [auditor]
  auditor:
    tools: []
    auditor: true
    sendsTo: [executor]
