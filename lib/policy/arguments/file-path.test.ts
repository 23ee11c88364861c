import { posix } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkWith, faultsOfCheck, lines } from "@/test/checks/judge";

const within = ["/srv/app/", "C:\\Code\\App", "\\\\files\\team\\docs"];
const except = ["**/.env*", "*.{pem,key}", "secrets/**", "/srv/app/logs/[0-9]?.txt", "café"];
const flaw = await checkWith({ kind: "path", within, except });

test.each(lines`
  /srv/app/
  /srv/./app//a/./b/
  /srv/other/../app/a
  /../srv/app/a
  /srv/app/a..b/.../~c
  /srv/app/routes/$id/[slug]/100%.md
  /srv/app/a%20b:c
  /srv/app/environment/a.env
  /srv/app/secrets.md
  /srv/app/logs/a1.txt
  C:\CODE\app/a\..\B.txt
  \\?\C:\Code\App\a
  C:\Code\App\console.ts
  \\FILES\team\docs\a
  \\?\UNC\files\team\docs\a`)("allows %s", (path) => expect(flaw(path)).toBeUndefined());

test.each([
  ...lines`
    /
    /srv
    /srv/app/..
    /srv/application
    /SRV/app/a
    /srv/app/a/../../b
    /srv/app/..\..\etc
    /srv/app\a
    /srv/app/%2e%2e/b
    /srv/app/%252E%252e%2fb
    /srv/app/.env
    /srv/app/.ENV
    /srv/app/.env/
    /srv/app/.env/.
    /srv/app/.env.d/a
    /srv/app/.a/.b/.env
    /srv/app/a/id.pem
    /srv/app/secrets
    /srv/app/a/secrets/b/c
    /srv/app/logs/1a.txt
    ~/a
    ./a
    file:///srv/app/a
    D:\Code\App\a
    C:Code\App\a
    \Code\App\a
    C:\Code\Apple
    C:\Code\App\.ENV
    C:\Code\App\id.pem.
    C:\Code\App\id.pem::$DATA
    C:\Code\App\ENV~1
    C:\Code\App\.. \a
    C:\Code\App\nul.txt
    \\.\C:\Code\App\a
    \\files\team\docs\..\b
    \\other\team\docs`,
  "",
  "/srv/app/a\0.txt",
  "/srv/app/id.pem ",
  "/srv/app/a\n/etc/passwd",
  "/srv/app/cafe\u0301",
  `/srv/app/${"a/".repeat(3000)}`,
])("refuses %j", (path) => expect(flaw(path)).toBeDefined());

test.each([
  ["/srv/app", "/srv/app/src"],
  ["C:\\Code\\App", "C:\\Code\\App\\src"],
])("a relative path starts at the base, in %s", async (folder, base) => {
  const flaw = await checkWith({ kind: "path", within: [folder], base, except });
  for (const path of ["a.ts", ".", "../README.md", "./a/../b"]) expect(flaw(path), path).toBeUndefined();
  for (const path of [
    "../..",
    "..\\..\\a",
    "../.env",
    "~/a",
    "$HOME/a",
    "%TEMP%\\a",
    " /etc",
    "\\a",
    "D:a",
    "file:/etc",
    "",
  ]) {
    expect(flaw(path), path).toBeDefined();
  }
});

test("the root holds every absolute path", async () => {
  expect((await checkWith({ kind: "path", within: ["/"] }))("/etc/hosts")).toBeUndefined();
});

test("a glob with many stars does not backtrack", async () => {
  const flaw = await checkWith({ kind: "path", within: ["/"], except: [`${"*a".repeat(30)}b`] });
  expect(flaw(`/${"a".repeat(4000)}`)).toBeUndefined();
});

test("a folder or glob that would never match is a fault in the policy", async () => {
  const faults = await faultsOfCheck({
    kind: "path",
    within: ["src", "/a/*"],
    except: ["!a", "{a", "~/.ssh"],
    base: ".",
  });
  expect(faults).toHaveLength(6);
});

test("a path is allowed just when it resolves inside", () => {
  const path = fc
    .array(fc.constantFrom("..", ".", "", "srv", "app", "app2", "..a"))
    .map((parts) => `/srv/app/${parts.join("/")}`);
  const isInside = (text: string) => `${posix.resolve(text)}/`.startsWith("/srv/app/");
  fc.assert(
    fc.property(path, (text) => (flaw(text) === undefined) === isInside(text)),
    { seed: 3, numRuns: 2000 },
  );
});
