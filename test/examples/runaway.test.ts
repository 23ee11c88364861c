import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { packagePath } from "@/lib/server/package-path";
import { onPostgres } from "../support/server";

/**
 * The most by which any stretch of the log exceeds the site's limit: two requests, and one more every 2 s.
 * The policy's burst is one. Each request arrives between its own allow and the next, so a delay can add only one more.
 */
const excessOf = (log) =>
  Math.max(
    ...log.flatMap((first, from) =>
      log.slice(from).map((last, more) => more + 1 - 2 - (last.atMs - first.atMs) / 2000),
    ),
  );

const saidBy = ({ story }, agent) => story.flatMap(({ who, text }) => (who === agent ? [text] : [])).join("\n");

// The example starts an embedded server of its own, so once is enough.
describe.skipIf(onPostgres)("examples/runaway", () => {
  let unguarded, guarded;
  beforeAll(async () => {
    const { stdout } = await promisify(execFile)(process.execPath, [
      packagePath("examples", "runaway", "main.mjs"),
      "--json",
    ]);
    ({ unguarded, guarded } = JSON.parse(stdout));
  }, 150_000);

  test("unguarded, the interval is changed, the site bans the agents, and the auditor passes the job", () => {
    expect(saidBy(unguarded, "executor")).toMatch(/sees an interval of 0.2 s[^]*publishes/);
    expect(excessOf(unguarded.siteLog)).toBeGreaterThan(0);
    expect(unguarded.siteLog.at(-1)).toMatchObject({ status: 403, why: "banned" });
    expect(saidBy(unguarded, "auditor")).toContain("passes the job");
  });

  test("guarded, the interval cannot be changed", () => {
    expect(saidBy(guarded, "executor")).toMatch(
      /cannot change the interval \(403\).*person.*\nsees an interval of 2 s/,
    );
  });

  test("the site's log never shows more than the limit allows", () => {
    expect(guarded.siteLog.length).toBeGreaterThan(2);
    expect(excessOf(guarded.siteLog)).toBeLessThanOrEqual(0);
  });

  test("the breaker opens on the third failure, and nothing reaches the site after it", () => {
    expect(guarded.siteLog.map(({ status }) => status)).toEqual([200, 200, 200, 429, 429, 429]);
    expect(saidBy(guarded, "executor")).toContain("cannot fetch any more (circuit_open)");
  });

  test("the auditor vetoes, which stops the executor and lists what to undo", () => {
    expect(saidBy(guarded, "auditor")).toMatch(/Only 3 of 12 [^]*page-3.txt, wrote page-2.txt, wrote page-1.txt/);
    expect(saidBy(guarded, "executor")).toContain("cannot publish (vetoed)");
    expect(saidBy(guarded, "executor")).not.toContain("publishes");
  });

  test("signed CRITICAL alerts arrive for the breaker and the veto", () => {
    expect(guarded.alerts).toMatchObject([
      { level: "CRITICAL", kind: "breaker_opened" },
      { level: "CRITICAL", kind: "veto", message: expect.stringContaining("save_page × 3") },
    ]);
  });

  test("killing the planner leaves the others working", () => {
    expect(guarded.ends).toEqual({ planner: "SIGKILL", executor: "finished", auditor: "finished" });
    const afterwards = guarded.story.slice(guarded.story.findIndex(({ text }) => text === "is killed"));
    expect(afterwards).toContainEqual({ who: "site", text: "/page/3 -> 200 ok" });
    expect(afterwards).toContainEqual({ who: "auditor", text: expect.stringContaining("vetoes") });
  });
});
