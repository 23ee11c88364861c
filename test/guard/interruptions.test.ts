import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { failureOf, interfering, loseAnswer, useGuard } from "./setup";

const { server, guard, start, reviewer } = useGuard();

describe("an abort", () => {
  test("before the call asks nothing", async () => {
    const { task, tool, calls } = await start();
    await expect(task.run("note", {}, tool, { signal: AbortSignal.abort("stop") })).rejects.toBe("stop");
    expect([await calls(), tool.mock.calls]).toEqual([[], []]);
  });

  test.each([
    ["the call's own", (task, tool, signal) => task.run("refund", {}, tool, { signal })],
    ["the wrapper's", (task, tool, signal) => task.wrap("refund", tool, { signal })({})],
    ["a framework's", (task, tool, abortSignal) => task.wrap("refund", tool)({}, { abortSignal })],
  ])("by %s signal takes the card out of the inbox", async (_name, call) => {
    const { task, tool, held, calls } = await start();
    const controller = new AbortController();
    const failure = failureOf(call(task, tool, controller.signal));
    const { id } = await held();
    controller.abort("stop");
    expect(await failure).toBe("stop");
    await expect.poll(calls).toMatchObject([{ state: "cancelled" }]);
    expect((await server.admin.get("/v1/approvals")).items.map((card) => card.id)).not.toContain(id);
    expect(tool).not.toHaveBeenCalled();
  });

  test("by the task's signal reaches its calls", async () => {
    const controller = new AbortController();
    const task = await (await guard()).startTask({ signal: controller.signal, onHold: () => controller.abort("stop") });
    await expect(task.run("refund", {}, vi.fn())).rejects.toBe("stop");
  });

  test.each([
    ["refund", "cancelled"],
    ["note", "failed"],
  ])("while the ask for %s is in flight leaves the call %s", async (name, state) => {
    const controller = new AbortController();
    const abortAndLose = () => {
      controller.abort("stop");
      loseAnswer();
    };
    const { task, tool, calls } = await start({ fetch: interfering("calls", abortAndLose) });
    await expect(task.run(name, {}, tool, { signal: controller.signal })).rejects.toBe("stop");
    await expect.poll(calls).toMatchObject([{ state }]);
    expect(tool).not.toHaveBeenCalled();
  });

  test("that crosses the approval runs nothing, and leaves no call running", async () => {
    const controller = new AbortController();
    const { task, tool, held, calls } = await start({ fetch: interfering("claim", () => controller.abort("stop")) });
    const failure = failureOf(task.run("refund", {}, tool, { signal: controller.signal }));
    await reviewer().approve(await held());
    expect(await failure).toBe("stop");
    await expect
      .poll(calls)
      .toMatchObject([{ state: "failed", error: expect.stringContaining("before the tool ran") }]);
    expect(tool).not.toHaveBeenCalled();
  });

  test("after the tool has started loses neither its result nor its report", async () => {
    const { task, calls } = await start();
    const controller = new AbortController();
    const tool = () => {
      controller.abort();
      return "done";
    };
    expect(await task.run("note", {}, tool, { signal: controller.signal })).toBe("done");
    expect(await calls()).toMatchObject([{ state: "succeeded", result: "done" }]);
  });
});

describe("a lost answer", () => {
  test.each(["calls", "result"])("on %s counts once against a cap of one", async (route) => {
    const onError = vi.fn();
    const { task, tool, calls } = await start({ fetch: interfering(route, loseAnswer), onError });
    await task.run("once", {}, tool);
    expect(await calls()).toMatchObject([{ state: "succeeded" }]);
    expect([tool.mock.calls.length, onError.mock.calls]).toEqual([1, []]);
  });

  test("on the claim does not waste the approval", async () => {
    const { task, tool, held } = await start({ fetch: interfering("claim", loseAnswer) });
    const running = task.run("refund", {}, tool);
    await reviewer().approve(await held());
    await running;
    expect(tool).toHaveBeenCalledOnce();
  });
});

describe("a server that goes away", () => {
  test("for longer than the timeout is waited for while a call is held", async () => {
    const { task, tool, held } = await start({ timeoutMs: 1500 });
    const running = task.run("refund", { amount: 4 }, tool);
    const hold = await held();
    await server.stop();
    const newCall = await failureOf(task.run("note", {}, tool));
    await sleep(1000);
    await server.start();
    expect(newCall).toMatchObject({ name: "UnavailableError", code: "unreachable" });
    await reviewer().approve(hold);
    expect(await running).toEqual({ amount: 4 });
    expect(tool).toHaveBeenCalledOnce();
  });
});

describe("a task token", () => {
  test("that has expired is renewed once for parallel calls, and during a wait", async () => {
    const spy = vi.fn(fetch);
    const { task, tool, held } = await start({ fetch: spy }, "brief");
    await server.advance(61_000);
    await Promise.all([1, 2, 3].map((n) => task.run("note", { n }, tool)));
    expect(spy.mock.calls.filter(([url]) => String(url).endsWith("/tokens"))).toHaveLength(1);

    const running = task.run("refund", {}, tool);
    const hold = await held();
    await server.advance(61_000);
    await reviewer().approve(hold);
    await running;
    expect(await server.admin.get(`/v1/calls/${hold.id}`)).toMatchObject({ state: "succeeded" });
  });

  test("whose key was revoked runs nothing", async () => {
    const { id, key } = await server.admin.post("/v1/agents/support/keys");
    const { task, tool } = await start({ key });
    await server.admin.delete(`/v1/agents/support/keys/${id}`);
    await expect(task.run("note", {}, tool)).rejects.toMatchObject({ name: "RequestError", status: 401 });
    expect(tool).not.toHaveBeenCalled();
  });
});
