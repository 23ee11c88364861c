import { expect, test } from "vitest";
import { returnUrl } from "./return-path";

const ORIGIN = "http://127.0.0.1:4258";

test("a page of this server is returned to", () => {
  expect(returnUrl("/calls?verdict=deny", ORIGIN)).toBe(`${ORIGIN}/calls?verdict=deny`);
  expect(returnUrl("/.//example.net", ORIGIN)).toBe(`${ORIGIN}//example.net`);
});

test.each([
  null,
  "//example.net",
  "/\\example.net",
  "/\t/example.net",
  "https://example.net",
  `${ORIGIN}@example.net`,
  `${ORIGIN}0/`,
  `blob:${ORIGIN}/x`,
  "javascript:1",
  "http://",
])("%j leads to the inbox", (asked) => expect(returnUrl(asked, ORIGIN)).toBe(`${ORIGIN}/`));
