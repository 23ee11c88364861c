import fc from "fast-check";
import { expect, test } from "vitest";
import { checkWith, faultsOfCheck, lines } from "@/test/checks/judge";

const flaw = await checkWith({
  kind: "email",
  domains: ["example.com", "*.example.org", "bücher.example"],
  addresses: ["Bo@partner.test"],
});

const INSIDE = lines`
  o'neil+tag@EXAMPLE.COM
  <ana@example.com>
  ana@example.com <ana@example.com>
  Ana B. Li <ana@example.com>
  李伟 <伟@example.com>
  "Li; Wei: \"W\"" <wei@example.com>
  "x@other.test" <ana@example.com>
  ana@example.com (Li, Ana)
  "ana li"@example.com
  ana@example.com, bo@example.com;
  Team: ana@example.com, Bo <bo@example.com>;
  undisclosed-recipients:;
  ana@eu.mail.example.org
  ana@bücher.example
  ana@xn--bcher-kva.example
  bo@partner.test`;

const OUTSIDE = lines`
  ana
  ana@
  ana@mail.example.com
  ana@example.org
  ana@example.com.other.test
  ana@exаmple.com
  ana@ｅxample.com
  ana@[192.0.2.1]
  cy@partner.test
  ana@example.com x@other.test
  ana@example.com;x@other.test
  ana@example.com，x@other.test
  ana@example.com@other.test
  x@other.test@example.com
  ana@example.com <x@other.test>
  x@other.test <ana@example.com>
  <ana@example.com> <x@other.test>
  x@other.test (ana@example.com)
  ana@example(a).com
  "a, x@other.test, b" <ana@example.com>
  "<x@other.test>" <ana@example.com>
  Team: ana@example.com, x@other.test;
  x@other.test: ana@example.com;
  "x@other.test"@example.com
  x%other.test@example.com
  other.test!x@example.com
  <@other.test:ana@example.com>
  =?utf-8?q?x=40other.test=3e?=@example.com
  ana@example.com⏎Bcc: bo@example.com
  "Ana⏎Bcc: x" <ana@example.com>
  "unclosed <ana@example.com>`;

test.each([...INSIDE, ""])("allows %j", (list) => expect(flaw(list)).toBeUndefined());
test.each([...OUTSIDE, "ana@example.com\0", `${"(".repeat(400)}ana@example.com`])("refuses %j", (list) =>
  expect(flaw(list)).toBeDefined(),
);

test("an entry that is no domain is a fault in the policy", async () => {
  expect(await faultsOfCheck({ kind: "email", domains: ["@example.com"], addresses: ["example.com"] })).toHaveLength(2);
  expect(await faultsOfCheck({ kind: "email" })).toEqual([expect.stringContaining("needs domains")]);
});

test("one outsider among any others is refused", () => {
  const others = fc.array(fc.constantFrom(...INSIDE), { maxLength: 3 });
  const property = fc.property(
    others,
    fc.constantFrom(...OUTSIDE),
    others,
    fc.constantFrom(",", "; "),
    (before, one, after, by) => {
      expect(flaw([...before, ...after].join(by))).toBeUndefined();
      expect(flaw([...before, one, ...after].join(by))).toBeDefined();
    },
  );
  fc.assert(property, { seed: 3, numRuns: 300 });
});
