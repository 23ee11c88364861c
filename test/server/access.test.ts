import { encode } from "next-auth/jwt";
import { io, type Socket } from "socket.io-client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Api, PersonApi } from "../support/api";
import { type Access, ADMINS, ANYONE, REVIEWERS, STAFF } from "../support/callers";
import { onPostgres, type TestServer, useServer } from "../support/server";

const server = useServer("tools: { refund: { tier: high } }\nagents: { clerk: { tools: [refund] } }");

const features = import.meta.glob<Access>("../*/access.ts", { eager: true, import: "access" });

const ROUTES: Access = [
  ...Object.values(features).flat(),
  [
    ANYONE,
    ["GET /healthz", "GET /v1/setup", "POST /v1/setup", "POST /v1/recover", "POST /v1/tokens", "GET /v1/policy/schema"],
  ],
  [["key"], ["POST /v1/tasks", "POST /v1/tasks/:id/tokens", "POST /v1/tasks/:id/messages"]],
  [["key", "task"], ["POST /v1/tasks/:id/end"]],
  [
    ["task"],
    [
      "POST /v1/calls",
      "POST /v1/calls/:id/claim",
      "POST /v1/calls/:id/result",
      "POST /v1/calls/:id/cancel",
      "POST /v1/delegations",
      "GET /v1/tools",
    ],
  ],
  [
    STAFF,
    [
      "GET /v1/me",
      "GET /v1/calls",
      "GET /v1/calls/:id",
      "GET /v1/approvals",
      "GET /v1/tasks",
      "GET /v1/tasks/:id",
      "GET /v1/agents",
    ],
  ],
  [
    STAFF,
    [
      "GET /v1/policy",
      "GET /v1/policy/versions",
      "GET /v1/policy/versions/:version",
      "GET /v1/policy/wanted-tools",
      "POST /v1/policy/check",
      "POST /v1/policy/try",
    ],
  ],
  [["reviewer", "admin"], ["POST /v1/approvals/:id"]],
  [REVIEWERS, ["POST /v1/tasks/:id/attempts/reset"]],
  [
    ADMINS,
    [
      "PUT /v1/policy",
      "PATCH /v1/policy",
      "POST /v1/policy/rollback",
      "POST /v1/policy/preview",
      "GET /v1/policy/observed",
      "POST /v1/demo",
      "POST /v1/demo/key",
    ],
  ],
  [
    ADMINS,
    [
      "GET /v1/users",
      "POST /v1/users",
      "PATCH /v1/users/:id",
      "DELETE /v1/users/:id",
      "POST /v1/agents/:name/keys",
      "DELETE /v1/agents/:name/keys/:id",
    ],
  ],
  // Last, since it ends the tokens.
  [STAFF, ["DELETE /v1/tokens/current"]],
];

async function everyCaller(): Promise<Record<string, Api>> {
  return {
    nobody: server.as(),
    stranger: server.as("hl_task_unknown"),
    key: server.as(await server.key("clerk")),
    task: await server.task("clerk"),
    viewer: await server.person("viewer"),
    reviewer: await server.person("reviewer"),
    reviewerWithoutCanReview: await server.person("reviewer", false),
    admin: await server.person("admin"),
    adminToken: server.admin,
  };
}

/** Gives the socket once it is in step, or undefined if it was refused. */
function connect(
  url: string,
  options: { token?: string; headers?: Record<string, string> },
): Promise<Socket | undefined> {
  const socket = io(url, {
    transports: ["websocket"],
    reconnection: false,
    forceNew: true,
    auth: { token: options.token },
    extraHeaders: options.headers,
  });
  onTestFinished(() => void socket.close());
  return new Promise((resolve) =>
    socket.on("sync", () => resolve(socket)).on("connect_error", () => resolve(undefined)),
  );
}

test("the table names every route", () => {
  expect(ROUTES.flatMap(([, routes]) => routes).sort()).toEqual(server.running.routes.toSorted());
});

test("the socket and every route admit only whom they should, and no GET changes anything", async () => {
  const callers = Object.entries(await everyCaller());
  for (const [name, { token }] of callers)
    expect([name, !!(await connect(server.url, { token }))]).toEqual([name, STAFF.includes(name)]);

  const chainLength = async () => (await server.sql('SELECT length FROM "Chain"'))[0].length;
  for (const [admitted, routes] of ROUTES) {
    for (const route of routes) {
      const [method, path] = route.replace(/:\w+/g, "00000000-0000-7000-8000-000000000000").split(" ") as [
        string,
        string,
      ];
      const before = await chainLength();
      const passed = [];
      for (const [name, api] of callers) {
        const { status } = await api.send(method, path, method.startsWith("P") ? { unknown: true } : undefined);
        expect(status, route).toBeLessThan(500);
        if (status !== 401 && status !== 403) passed.push(name);
      }
      expect(passed.sort(), route).toEqual(admitted.toSorted());
      if (method === "GET") expect(await chainLength(), route).toBe(before);
    }
  }
});

test("a cookie works only from the console's own origin, on the API and the socket", async () => {
  const person = await server.person();
  const cookie = `haltline.session=${await encode({ token: { session: person.token }, secret: server.running.services.keys.sessions })}`;
  const cases: [Record<string, string>, boolean][] = [
    [{ cookie, origin: server.url }, true],
    [{ cookie, origin: "http://127.0.0.1:1" }, false],
    [{ cookie, origin: "null" }, false],
    [{ cookie, "sec-fetch-site": "same-site" }, false],
    [{ cookie: `${cookie}x`, origin: server.url }, false],
  ];
  for (const [headers, works] of cases) {
    expect((await server.as().send("GET", "/v1/me", undefined, headers)).status === 200).toBe(works);
    expect(!!(await connect(server.url, { headers }))).toBe(works);
  }
});

describe("the socket, on another node where there can be one", () => {
  let node: TestServer;
  beforeAll(async () => void (node = onPostgres ? await server.secondNode() : server));
  afterAll(() => (onPostgres ? node.stop() : undefined));
  const listen = async (person: PersonApi) => (await connect(node.url, { token: person.token }))!;
  const next = (socket: Socket, event: string) => new Promise((resolve) => socket.once(event, resolve));

  test("pushes a held call, its answer and its tree", async () => {
    const [person, task] = [await server.person(), await server.task("clerk")];
    const socket = await listen(person);
    const trees: string[] = [];
    socket.on("trees", (ids) => trees.push(...ids));
    const [held, call] = await Promise.all([next(socket, "holds"), task.ask("refund", { amount: 5 })]);
    expect(held).toMatchObject([{ id: call.id, state: "held", args: { amount: 5 } }]);
    expect((await Promise.all([next(socket, "holds"), person.deny(call)]))[0]).toMatchObject([
      { id: call.id, state: "rejected" },
    ]);
    await expect.poll(() => trees).toContain(task.id);
  });

  test("ends for a person who is removed", async () => {
    const [removed, staying] = [await server.person(), await server.person()];
    const [socket, another] = [await listen(removed), await listen(staying)];
    const [reason] = await Promise.all([next(socket, "disconnect"), server.admin.delete(`/v1/users/${removed.id}`)]);
    expect([reason, another.connected]).toEqual(["io server disconnect", true]);
  });
});
