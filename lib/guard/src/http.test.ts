import { execSync } from "node:child_process";
import { once } from "node:events";
import { createServer, get } from "node:http";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { answerIn, readable } from "./http.js";
import { reportBodies } from "./outcome.js";
import { spentIn } from "./usage.js";

const errorWith = (fields) => Object.assign(new Error("It failed"), fields);
const thrownBy = async (work) => {
  try {
    await work();
  } catch (error) {
    return error;
  }
};
const recordOf = (outcome) => JSON.parse(reportBodies(outcome).next().value);

const site = createServer((request, response) => {
  if (request.url === "/page") response.end("Prüfung: are you human?");
  if (request.url === "/endless") response.write("the start");
  if (request.url === "/large") response.end("é".repeat(2_000_000));
});
let url;
beforeAll(async () => {
  await once(site.listen(0, "127.0.0.1"), "listening");
  url = `http://127.0.0.1:${site.address().port}`;
});
afterAll(() => site.close().closeAllConnections());

describe("the status and Retry-After", () => {
  const headers = { "retry-after": "7" };
  test.each([
    ["ky", { response: new Response("", { status: 429, headers }) }],
    ["axios and Octokit", { status: 429, response: { status: 429, headers } }],
    ["got", { response: { statusCode: 429, headers } }],
    ["OpenAI and Anthropic", { status: 429, headers: new Headers(headers) }],
    ["Stripe", { statusCode: 429, headers }],
    ["the AI SDK", { lastError: errorWith({ statusCode: 429, responseHeaders: { "Retry-After": "7" } }) }],
    ["AWS", { $response: { statusCode: 429, headers } }],
    ["a wrapper", { cause: errorWith({ status: 429, headers }) }],
  ])("are read from an error shaped as by %s", (_, fields) => {
    expect(answerIn({ error: errorWith(fields) })).toEqual({ status: 429, retryAfterMs: 7000 });
  });

  test.each([
    ["120", 120_000],
    ["1.5", 1500],
    ["Sun, 06 Nov 1994 08:50:07 GMT", 30_000],
    ["Sunday, 06-Nov-94 08:50:07 GMT", 30_000],
    ["Sun Nov  6 08:50:07 1994", 30_000],
    ["Sun, 06 Nov 1994 08:00:00 GMT", undefined],
    ["-5", undefined],
    ["soon 2099", undefined],
    ["9".repeat(400), Number.MAX_SAFE_INTEGER],
  ])("%s is %s ms, by the sender's clock", (value, retryAfterMs) => {
    vi.stubEnv("TZ", "Asia/Shanghai");
    onTestFinished(() => vi.unstubAllEnvs());
    const headers = { "retry-after": value, date: "Sun, 06 Nov 1994 08:49:37 GMT" };
    expect(answerIn({ result: new Response("", { status: 503, headers }) })).toEqual({ status: 503, retryAfterMs });
  });

  test("are not read from a record's own status, an exit status, or a value that cannot be read", async () => {
    const looping = errorWith({});
    looping.cause = looping;
    const unreadable = new Proxy({}, { get: () => JSON.parse("") });
    expect(answerIn({ result: { order: "A-1", status: 503 } })).toEqual({});
    for (const error of [await thrownBy(() => execSync("exit 255")), looping, unreadable, null, "429"])
      expect(answerIn({ error })).toEqual({});
  });

  test("of an axios response are read, and its request is left out", () => {
    const result = { status: 200, headers: {}, data: { id: 1 }, config: { headers: { authorization: "secret" } } };
    expect(answerIn({ result }).status).toBe(200);
    expect(recordOf({ result })).toEqual({ result: { status: 200, data: { id: 1 } } });
  });

  test("of a got response are read, with its body", () => {
    const result = Object.assign(Readable.from([]), {
      statusCode: 200,
      headers: {},
      body: "Hi",
      rawBody: Buffer.from("Hi"),
    });
    expect(answerIn({ result }).status).toBe(200);
    expect(recordOf({ result })).toEqual({ result: { status: 200, body: "Hi" } });
  });
});

test.each([
  ["fetch", () => fetch(`${url}/silent`, { signal: AbortSignal.timeout(20) }), "TimeoutError"],
  ["node:http", () => once(get(`${url}/silent`, { signal: AbortSignal.timeout(20) }), "response"), "TimeoutError"],
  [
    "axios with a signal",
    () =>
      Promise.reject(
        errorWith({
          code: "ERR_CANCELED",
          config: { signal: AbortSignal.abort(new DOMException("", "TimeoutError")) },
        }),
      ),
    "TimeoutError",
  ],
  [
    "a connection",
    () => Promise.reject(new TypeError("fetch failed", { cause: errorWith({ code: "UND_ERR_CONNECT_TIMEOUT" }) })),
    "UND_ERR_CONNECT_TIMEOUT",
  ],
])("a timeout of %s is recorded as one", async (_, work, code) => {
  expect(recordOf({ error: await thrownBy(work) }).error.code).toBe(code);
});

describe("a Response's text", () => {
  test("is recorded, and the caller can still read it after a garbage collection", async () => {
    const response = await fetch(`${url}/page`);
    expect(await readable(response)).toEqual({ status: 200, url: `${url}/page`, body: "Prüfung: are you human?" });
    setFlagsFromString("--expose-gc");
    runInNewContext("gc")();
    await sleep(20);
    expect(await response.text()).toBe("Prüfung: are you human?");
  });

  test("is cut at 1 MiB for the record only", async () => {
    const response = await fetch(`${url}/large`);
    const { body, truncated } = await readable(response);
    expect([body === "é".repeat(2 ** 19), truncated]).toEqual([true, true]);
    expect(await response.text()).toHaveLength(2_000_000);
  });

  test("is not waited for when it never ends", async () => {
    const response = await fetch(`${url}/endless`);
    expect(await readable(response)).toMatchObject({ body: "the start", truncated: true });
    expect(new TextDecoder().decode((await response.body.getReader().read()).value)).toBe("the start");
  });

  test("is left alone when it is a stream of events, bytes, or already read", async () => {
    const typed = (type) => new Response(new ReadableStream(), { headers: { "content-type": type } });
    const used = new Response("gone");
    await used.text();
    for (const response of [typed("text/event-stream"), typed("image/png"), used, new Response(null)])
      expect(await readable(response)).toBe(response);
  });
});

test("usage is read as providers write it, and refused when no budget could count it", () => {
  expect(spentIn({ prompt_tokens: 3, completion_tokens: 4, total_tokens: 7 })).toEqual({
    tokens: 7,
    inputTokens: 3,
    outputTokens: 4,
  });
  expect(spentIn({ input_tokens: 3, output_tokens: 4, cost: 0 })).toEqual({ inputTokens: 3, outputTokens: 4, cost: 0 });
  expect(spentIn({ inputTokens: undefined })).toEqual({});
  for (const usage of [{ tokens: NaN }, { cost: "0.2" }, { cost: -1 }, { tokns: 5 }, 5])
    expect(() => spentIn(usage)).toThrow(/^usage/);
});
