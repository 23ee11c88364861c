import { getDomainWithoutSuffix } from "tldts";
import { PREFIX } from "../tokens";
import { isHost, isMixed, isSecret, looksRandom, type Span, spansWithin } from "./values";

const WORD = String.raw`[\w-]`;
const ALNUM = "[A-Za-z0-9]";

/** Credentials that their issuers mark: how each starts, and the rest. */
const TOKENS: [start: string, rest: string][] = [
  [`(?:${Object.values(PREFIX).join("|")})`, `${WORD}{20,}`], // Haltline
  ["sk-", `${WORD}{20,}`], // OpenAI, Anthropic and others
  ["[sr]k_(?:live|test|prod)_", `${ALNUM}{10,}`], // Stripe
  ["whsec_", "[A-Za-z0-9+/]{20,}=*"],
  ["A[KS]IA", "[A-Z0-9]{16}(?![A-Za-z0-9])"], // AWS
  ["gh[pousr]_", String.raw`\w{20,}`],
  ["github_pat_", String.raw`\w{20,}`],
  ["gl(?:pat|rt|dt|ptt)-", `${WORD}{20,}`], // GitLab
  ["x(?:ox[abeoprs]|app)-", `${WORD}{10,}`], // Slack
  ["AIza", `${WORD}{30,}`], // Google
  ["GOCSPX-", `${WORD}{20,}`],
  [String.raw`ya29\.`, String.raw`(?:[a-z]\.)?${WORD}{20,}`],
  [String.raw`SG\.`, String.raw`${WORD}{16,64}\.${WORD}{16,}`], // SendGrid
  ["(?:npm|hf|gsk|r8|shpat|shpss|d[or]p_v1|lin_api|ntn|sbp|glsa)_", `${ALNUM}{28,}`],
  ["(?:xai|pplx|tvly|pypi|dckr_pat)[-_]", `${WORD}{27,}`],
  [String.raw`hv[sb]\.`, `${WORD}{24,}`], // Vault
  ["LTAI", `${ALNUM}{12,}`], // Alibaba Cloud
  ["AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"],
  ["eyJ", String.raw`(?<![-_]eyJ)${WORD}{8,}\.${WORD}{8,}\.${WORD}{10,}`], // JSON Web Tokens
];

/** Addresses whose last part is the credential. The rest, which says where a request goes, stays. */
const HOOKS: [before: string, secret: string][] = [
  [String.raw`hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w{1,20}/){2,3}`, `${ALNUM}{20,}`],
  [String.raw`/api/webhooks/\d{1,30}/`, `${WORD}{30,}`], // Discord
  ["/bot/v2/hook/", `${WORD}{30,}`], // Feishu
  [String.raw`\d:(?=AA)`, `${WORD}{33,}`], // Telegram
];

// In JSON or a link that is itself within a text, an escape stands where a space did.
const STARTS = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|%[\dA-F]{2}))`;
const TOKEN = new RegExp(`${STARTS}(?:${TOKENS.map(([start, rest]) => start + rest).join("|")})`, "g");
const HOOK = new RegExp(HOOKS.map(([before, secret]) => `${before}(${secret})`).join("|"), "g");
const USER_INFO = /:\\?\/\\?\/([^\s/\\?#:"'`<>]{0,256})(?::([^\s/\\?"'`<>]{1,2000}|(?!\d*\/)[\w+=/-]{1,100}))?@/g;
const KEY_BLOCK = /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;

export const SHAPE_HINTS = [
  ...TOKENS.map(([start]) => start),
  String.raw`hooks\.slack|/webhooks/|/v2/hook/|:AA|PRIVATE KEY|/[^\s/"@]{1,2300}@`,
].join("|");

/** A site can be given a name that looks like a key. */
function namesSite(text: string, start: number, end: number): boolean {
  const rest = /^(?:\.[a-z\d-]+)+/i.exec(text.slice(end, end + 100))?.[0];
  const host = text.slice(start, end) + rest;
  if (!rest || end - start > 253 || !isHost(host)) return false;
  const name = getDomainWithoutSuffix(host, { allowPrivateDomains: true });
  return name !== null && text.slice(start, end).toLowerCase().endsWith(name);
}

function addTokens(text: string, spans: Span[]): void {
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const isSlug = /^[a-z\d]{1,12}(?:[-_][a-z]{1,12}\d{0,2}){3,}$/.test(token.slice(0, 200));
    if (!isSlug && !namesSite(text, index, index + token.length)) spans.push([index, index + token.length]);
  }
  for (const match of text.matchAll(HOOK)) {
    const end = match.index + match[0].length;
    spans.push([end - (match.findLast(Boolean) as string).length, end]);
  }
}

function addUserInfo(text: string, spans: Span[]): void {
  for (const { 0: whole, 1: user = "", 2: password, index } of text.matchAll(USER_INFO)) {
    const end = index + whole.length - 1;
    if (password === undefined) {
      if (/^[\w-]{20,}$/.test(user) && looksRandom(user)) spans.push([end - user.length, end]);
      // In host:80#@other, all after the port is a fragment.
    } else if (isSecret(password, "certain") && !/^\d*#/.test(password)) {
      spans.push(...spansWithin(text, [end - password.length, end], false));
    }
  }
}

/** Masks only the lines that can be part of a key, so that a command between its first and last line stays in view. */
function addKeyBlocks(text: string, spans: Span[]): void {
  const piece = /(?:\s|\\+[nr]){0,200}([^\s\\"'-]+|-----(?:END|BEGIN)|[^])/y;
  for (const { 0: opening, index } of text.matchAll(KEY_BLOCK)) {
    piece.lastIndex = index + opening.length;
    let run: Span | undefined;
    for (let others = 0, line; others < 40 && (line = piece.exec(text)?.[1]) && !line.startsWith("-----");) {
      const isBase64 = /^[A-Za-z\d+/]+={0,2}$/.test(line) && /[A-Z=]/.test(line);
      const isLast = run !== undefined && line.length % 4 === 0 && /[\d+=]|[a-z][A-Z]/.test(line);
      const isRandom = line.length >= 16 && isMixed(line) && !line.startsWith("/");
      if (!isBase64 || (line.length < 40 && !isLast && !isRandom) || /\/s?bin\//i.test(line)) {
        run = undefined;
        others++;
      } else if (run) run[1] = piece.lastIndex;
      else spans.push((run = [piece.lastIndex - line.length, piece.lastIndex]));
      if (line.length < 40) run = undefined;
    }
  }
}

/** Adds the secrets that are known by their shape alone. */
export function addShapes(text: string, spans: Span[]): void {
  addTokens(text, spans);
  addUserInfo(text, spans);
  addKeyBlocks(text, spans);
}
