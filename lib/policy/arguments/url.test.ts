import fc from "fast-check";
import { expect, test } from "vitest";
import { checkWith, faultsOfCheck, lines } from "@/test/checks/judge";

const hosts = [
  "API.example.com",
  "*.docs.example.com",
  "bücher.example",
  "localhost:3000",
  "192.0.2.1",
  "[2001:db8::1]:*",
];
const flaw = await checkWith({ kind: "url", hosts });

test.each(lines`
  https://api.example.com
  HTTP://api.example.com:80/a
  https://api.example.com./a
  https://api.example.com?a=b@other.test
  https://api.example.com#@other.test
  https://api.example.com/@scope/a b/说明?q=a\b
  https://ana:secret@api.example.com/
  https://a.b.docs.example.com/
  https://BÜCHER.example/
  https://xn--bcher-kva.example/
  http://localhost:3000/
  http://192.0.2.1/
  http://[2001:DB8:0::1]:8080/`)("allows %s", (url) => expect(flaw(url)).toBeUndefined());

test.each([
  ...lines`
    api.example.com/a
    //api.example.com/
    https:api.example.com
    https:/api.example.com
    https:///api.example.com
    https://api.example.com\@other.test/
    https://other.test\@api.example.com/
    https://other.test\.docs.example.com/
    https://a@other.test@api.example.com/
    https://api.example.com:443@other.test/
    https://other.test#.docs.example.com
    https://other.test;.docs.example.com
    https://other.test%2f.docs.example.com
    https://api%2eexample.com/
    https://api。example。com/
    https://ａpi.example.com/
    https://аpi.example.com/
    https://docs.example.com/
    https://.docs.example.com/
    https://a.api.example.com/
    https://api.example.com../
    http://api.example.com:443/
    https://api.example.com:0/
    http://localhost/
    http://localhost:*/
    http://3221225985/
    http://0xc0.0.2.1/
    http://0300.0.2.1/
    http://[::ffff:192.0.2.1]/
    ftp://api.example.com/
    blob:https://api.example.com/a
    javascript://api.example.com/%0a1
    https://api.example.com other.test`,
  "",
  "https://api.exam\tple.com/",
  "https://api.example.com/a\r\nHost: other.test",
])("refuses %j", (url) => expect(flaw(url)).toBeDefined());

test("* is every public host", async () => {
  const flaw = await checkWith({ kind: "url", hosts: ["*"], schemes: ["https"] });
  for (const host of ["example.com", "a.github.io", "8.8.8.8", "[2606:4700::1]"])
    expect(flaw(`https://${host}/`), host).toBeUndefined();
  const inner =
    "localhost a.localhost db db.internal a.local a.home.arpa 127.1 10.0.0.1 169.254.1.1 0.0.0.0 100.64.0.1 [::1] [::7f00:1] [fd00::1] [::ffff:10.0.0.1]";
  for (const host of inner.split(" ")) expect(flaw(`https://${host}/`), host).toBeDefined();
  expect(flaw("http://example.com/")).toMatch("scheme http");
});

test("a name in Latin-1 still passes once the check is hot", () => {
  for (let round = 0; round < 3; round++) expect(flaw(Array(10_000).fill("https://bücher.example/"))).toBeUndefined();
});

test("an entry that is no host is a fault in the policy", async () => {
  expect(
    await faultsOfCheck({ kind: "url", hosts: ["https://a.test", "a.test/b", "*a.test", "a.test:99999"] }),
  ).toHaveLength(4);
});

test("whatever is allowed leads to a listed host in the standard's parser too", () => {
  const piece = fc.constantFrom("api.example.com", "api.example.com", "other.test", ..."@:/\\#?.% \t", "443");
  const url = fc.array(piece, { maxLength: 5 }).map((pieces) => `https://${pieces.join("")}`);
  const agrees = (text: string) => flaw(text) !== undefined || /^api\.example\.com\.?$/.test(new URL(text).host);
  fc.assert(fc.property(url, agrees), { seed: 3, numRuns: 5000 });
});
