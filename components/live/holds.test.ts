import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { afterEach, expect, test, vi } from "vitest";
import { refresh } from "@/components/api/refresh";
import type { CallView } from "@/lib/contracts/calls";
import { applyHolds, holdsQuery } from "./holds";

const call = (id: string, state = "held") => ({ id, state }) as CallView;

/** A server whose answers the test gives, one request at a time. */
function slowServer() {
  const waiting: ((response: Response) => void)[] = [];
  vi.stubGlobal("fetch", () => new Promise((resolve) => waiting.push(resolve)));
  return async (items: CallView[], nextCursor: string | null = null) => {
    (await vi.waitUntil(() => waiting.shift()))(Response.json({ items, nextCursor }));
  };
}
afterEach(() => vi.unstubAllGlobals());

test("what is pushed during a fetch outlives the fetch's older pages", async () => {
  const [client, answer] = [new QueryClient(), slowServer()];
  const fetched = client.fetchQuery(holdsQuery);
  await answer([call("1"), call("2")], "2");
  applyHolds(client, [call("1", "approved"), call("4")]);
  await answer([call("3")]);
  expect((await fetched).map(({ id }) => id)).toEqual(["2", "3", "4"]);
});

test("a sync during the first fetch is followed by a new fetch", async () => {
  const [client, answer] = [new QueryClient(), slowServer()];
  const stop = new QueryObserver(client, holdsQuery).subscribe(() => {});
  const refreshed = refresh(client, {});
  await answer([]);
  await answer([call("1")]);
  await refreshed;
  expect(client.getQueryData(holdsQuery.queryKey)).toEqual([call("1")]);
  stop();
});
