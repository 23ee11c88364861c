import { createHash, generateKeyPairSync } from "node:crypto";

let drawn = 0;

/** Built when the tests run, so that the repository holds nothing for a scanner to find. */
export function random(length: number): string {
  const text = Array.from({ length: 4 }, () => createHash("sha512").update(`${drawn++}`).digest("base64")).join("");
  return `a1B${text.replace(/[^A-Za-z0-9]/g, "")}`.slice(0, length);
}

export interface Sample {
  kind: string;
  /** The part that must never be stored. */
  secret: string;
  text: string;
}

export function samples(): Sample[] {
  const sample = (kind: string, secret: string, around = (text: string) => `use ${text} now`) => ({
    kind,
    secret,
    text: around(secret),
  });
  const pem = generateKeyPairSync("ec", { namedCurve: "P-384" }).privateKey.export({ type: "pkcs8", format: "pem" });
  return [
    sample("Haltline", `hl_${"key"}_${random(43)}`),
    sample("OpenAI", `sk-${"proj"}-${random(60)}`),
    sample("Anthropic", `sk-${"ant"}-api03-${random(80)}`),
    sample("AWS id", `AK${"IA"}${random(16).toUpperCase()}`),
    sample("AWS secret", `${random(19)}/${random(20)}`, (key) => `aws_secret_access_key = ${key}`),
    sample("GitHub", `gh${"p"}_${random(36)}`, (token) => `git clone https://${token}@github.com/a/b`),
    sample("Slack", `xo${"xb"}-1234567890-${random(24)}`),
    sample("Slack hook", random(24), (end) => `https://hooks.slack.com/services/T0000/B0000/${end}`),
    sample("Stripe", `sk_${"live"}_${random(24)}`, (key) => JSON.stringify({ log: `start\n${key}` })),
    sample("Google", `AI${"za"}${random(35)}`),
    sample("JWT", `ey${"J"}${random(20)}.ey${"J"}${random(40)}.${random(43)}`),
    sample("private key", String(pem).split("\n")[2]!, () => String(pem)),
    sample("URL", `p%40${random(9)}`, (password) => `postgres://app:${password}@db.example.com/shop`),
    sample("query", random(32), (key) => `https://api.example.com/v1?q=1&api_key=${key}&page=2`),
    sample("bearer", random(30), (token) => `curl -H "Authorization: Bearer ${token}" https://example.com`),
    sample("basic", `${random(22)}==`, (token) => `Authorization: Basic ${token}`),
    sample("cookie", random(26), (id) => `Cookie: theme=dark; sid=${id}`),
    sample("variable", random(10), (password) => `PGPASSWORD=${password} psql -h db`),
    sample("flag", random(10), (password) => `mysql -u root -p${password} shop`),
    sample("curl", random(10), (password) => `curl -u admin:${password} https://example.com`),
    sample("JSON", `${random(6)} ${random(6)}!`, (password) => JSON.stringify({ user: "a", password })),
    sample("prose", random(9), (password) => `My password is ${password}.`),
  ];
}
