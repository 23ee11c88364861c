import fc from "fast-check";
import { expect, test } from "vitest";
import type { AlertEvent } from "@/lib/contracts/alerts";
import { asText, inert, noticeOf } from "./wording";

const PIECES = [
  "<",
  ">",
  "@all",
  "<!here>",
  "https",
  ":",
  "//",
  "a.example",
  ".",
  "com",
  "](",
  "[",
  "**",
  "\r\n",
  "\u200b",
  "\u202e",
  "&lt;",
  "界",
  "😀",
  " ",
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 2000, size: "max" }).map((pieces) => pieces.join(""));

test("no text keeps a mention, a link, markup or a line break", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(inert(text, 1200)).not.toMatch(/[<>@*\r\n\p{Cf}\p{Cs}]|:\/\/|\]\(|&lt;|[a-z]\.[a-z]{2}/u);
    }),
    { seed: 1 },
  );
});

test("ordinary text stays readable", () => {
  for (const text of [
    "The interval went from 2 s to 0.2 s. Stop, e.g. now (3 of 10).",
    "任务失败。请检查 R&D 的 send_email。",
  ])
    expect(inert(text, 1200)).toBe(text);
  expect(inert("GET https://shop.example.com/a at 10.0.0.1", 1200)).toBe(
    "GET https[:]//shop[.]example[.]com/a at 10.0[.]0.1",
  );
});

test("any one notice fits the smallest message", () => {
  const [time, id] = [new Date().toISOString(), crypto.randomUUID()];
  fc.assert(
    fc.property(hostile, (text) => {
      const tally = { total: 1e12, groups: Array(50).fill({ agent: text, what: text, count: 1e10 }) };
      const latest = {
        id,
        level: "CRITICAL",
        kind: text,
        message: text,
        agent: text,
        rootTaskId: id,
        createdAt: time,
      } as const;
      const events: AlertEvent[] = [
        { type: "alert.repeated", timestamp: time, data: { count: 1e9, since: time, latest } },
        {
          type: "alert.digest",
          timestamp: time,
          data: { from: time, until: time, warnings: tally, failedCalls: tally, rateRefusals: tally },
        },
      ];
      for (const event of events)
        expect(Buffer.byteLength(asText([noticeOf(event, `https://${"h".repeat(200)}.example`)]))).toBeLessThan(2048);
    }),
    { seed: 1, numRuns: 30 },
  );
});
