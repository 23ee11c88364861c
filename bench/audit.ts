import { Signer } from "@/lib/audit/checkpoint";
import { Verifier } from "@/lib/audit/verify";
import { Bodies } from "@/lib/server/bodies";
import { extend } from "@/lib/server/ledger/chain";
import { readKeys } from "@/lib/server/secret";
import { mayHoldSecret } from "@/lib/server/secrets/mask";
import { readSettings } from "@/lib/server/settings";

const keys = readKeys(readSettings({ NODE_ENV: "production", HALTLINE_SECRET: "a-secret-for-benchmarks" }));
const ENTRIES = 200_000;

/** The best of five rounds. */
function microsecondsEach(times: number, work: () => unknown): number {
  const rounds = Array.from({ length: 5 }, () => {
    const start = performance.now();
    for (let done = 0; done < times; done++) work();
    return ((performance.now() - start) * 1000) / times;
  });
  return Math.min(...rounds);
}

function verifiedPerSecond(): number {
  const id = "01a2e0ab-62b1-7000-8000-000600002149";
  const hash = "a".repeat(43);
  const entry = {
    type: "call.asked",
    tree: id,
    task: id,
    call: id,
    agent: "support",
    tool: "find_order",
    args: hash,
    argsHash: hash,
    verdict: "allow",
    reason: "tier",
    policy: 1,
  } as const;
  const { head, bytes } = extend(
    { length: 0, hash, atMs: 0 },
    new Date(),
    Array<typeof entry>(ENTRIES).fill(entry),
    keys,
  );
  const checkpoint = JSON.stringify(
    new Signer(keys.derive("checkpoints")).checkpoint(head.length, head.hash, new Date()),
  );
  const microseconds = microsecondsEach(1, () => {
    const verifier = new Verifier();
    for (const line of [...bytes.toString().split("\n"), checkpoint]) verifier.add(line);
    if (verifier.end().broken) throw new Error("The benchmark's chain does not verify");
  });
  return (ENTRIES / microseconds) * 1e6;
}

export function measureAudit(): { name: string; value: number; unit: string }[] {
  const bodies = new Bodies(keys);
  const small = JSON.stringify({ order: "A-5120", amount: 64.5, currency: "EUR", to: "customer@example.com" });
  const withSecret = { url: "https://example.com/orders", password: "correct horse battery" };
  const log = "2027-01-04 INFO the author asked for a token, and the request passed in 12 ms\n".repeat(13_000);
  return [
    {
      name: "The secret filter on a small body",
      value: microsecondsEach(100_000, () => mayHoldSecret(small)),
      unit: "µs",
    },
    {
      name: "Packing a small body with a secret",
      value: microsecondsEach(10_000, () => bodies.pack(withSecret)),
      unit: "µs",
    },
    {
      name: "Packing 1 MB that the filter passes",
      value: microsecondsEach(1, () => bodies.pack(log)) / 1000,
      unit: "ms",
    },
    { name: "Verifying an export", value: verifiedPerSecond(), unit: "entries a second" },
  ];
}
