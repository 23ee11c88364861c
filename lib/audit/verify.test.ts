import { hash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Signer } from "./checkpoint";
import { Verifier, type Witnesses } from "./verify";

const [own, stranger] = [new Signer(Buffer.alloc(32, 1)), new Signer(Buffer.alloc(32, 2))];
const LENGTH = 12;

function exportOf(length = LENGTH, signer = own, forged = 0) {
  let prev = "a".repeat(43);
  const lines = Array.from({ length }, (_, at) => {
    const line = JSON.stringify({
      v: 1,
      n: at + 1,
      at: "2027-01-01T00:00:00.000Z",
      prev,
      type: at + 1 === forged ? "forged" : "real",
    });
    prev = hash("sha256", line, "base64url");
    return line;
  });
  return [...lines, JSON.stringify(signer.checkpoint(length, prev, new Date(0)))];
}

function broken(lines: string[], witnesses?: Witnesses) {
  const verifier = new Verifier(witnesses);
  lines.forEach((line) => verifier.add(line));
  const found = verifier.end().broken;
  return found && `${found.kind} ${found.entry}`;
}

const lines = exportOf();

test.each(Array.from({ length: LENGTH }, (_, at) => at))("whatever happens to line %i is named", (at) => {
  const [line, n] = [lines[at]!, at + 1];
  expect(broken(lines.with(at, line.replace("real", "fake")))).toBe(`changed ${n}`);
  expect(broken(lines.toSpliced(at, 1))).toBe(`${n === LENGTH ? "cut off" : "removed"} ${n}`);
  expect(broken(lines.toSpliced(at, 0, line))).toBe(`inserted ${n}`);
  if (n < LENGTH) expect(broken(lines.toSpliced(at, 2, lines[n]!, line))).toBe(`reordered ${n}`);
  expect(broken([...lines.slice(0, at), line.slice(0, -5)])).toBe(`cut off ${n}`);
  expect(broken(lines.slice(0, n))).toBe(`cut off ${n + 1}`);
});

test("a rewritten chain passes alone, and fails against the public key or an earlier checkpoint", () => {
  const earlier = (length: number) => ({ checkpoints: [JSON.parse(exportOf(length).at(-1)!)] });
  expect([broken(lines, earlier(5)), broken(lines, earlier(LENGTH)), broken(exportOf(LENGTH, stranger, 3))]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(broken(exportOf(LENGTH, stranger, 3), { publicKey: own.publicKey })).toBe(`rewritten ${LENGTH}`);
  expect(broken(exportOf(LENGTH, stranger, 8), earlier(5))).toBe(`rewritten ${LENGTH}`);
  expect(broken(exportOf(LENGTH, own, 3), earlier(5))).toBe("rewritten 5");
  expect(broken(exportOf(LENGTH, own, 3), earlier(LENGTH))).toBe(`rewritten ${LENGTH}`);
  expect(broken(exportOf(4), earlier(5))).toBe("cut off 5");
});

test("no change of one character in an entry, or in what a checkpoint signs, passes", () => {
  const text = lines.join("\n");
  const places = fc.nat(text.indexOf('"signature"'));
  fc.assert(
    fc.property(places, fc.constantFrom(...'0aZ"}\n'), (at, character) => {
      fc.pre(text[at] !== character);
      return (
        broken((text.slice(0, at) + character + text.slice(at + 1)).split("\n"), { publicKey: own.publicKey }) !==
        undefined
      );
    }),
    { seed: 5, numRuns: 1000 },
  );
});
