/** What a name says of its value: a secret whatever it looks like, one if it looks random, digits, or cookies. */
export type Claim = "certain" | "likely" | "digits" | "cookies";

/** Part of every name that `claimOf` knows. */
export const NAME_HINTS =
  "pass|pwd|secret|token|key|auth|credential|cookie|mnemonic|phrase|sig|pin|otp|cv[vc]|密码|口令|密钥|パスワード";

const SUFFIX = /(?:_(?:confirm(?:ation)?|repeat|again|value|raw|plain|text|hash|b64|base64|pem|old|new)|_?\d+|s)$/;
const CERTAIN =
  /(?:passw(?:or)?d|passwort|pwd|pass_?(?:phrase|code)|secret|mnemonic|(?:seed|recovery)_?phrase|(?:api|private|secret|access|signing|encryption|master|account|subscription|auth)_?key|(?:access|refresh|auth|api|session|bearer|security|private|bot)_?token|(?:^|(?:db|smtp|mail|ftp|user|admin|root|proxy|redis)_?)pass|密码|口令|密钥|パスワード)$/;
const LIKELY = /(?:token|(?:^|_)auth|authorization|credential)$/;
const NOT_SECRET =
  /(?:^|_)(?:page|next|prev|previous|continuation|pagination|sync|delta|cursor|idempotency|request|public|primary|foreign|cache|sort|partition|object|s3|file|lock)_?(?:token|key)$|(?:^|_)(?:no|has|is|use|ask|show)_?pass/;

/** Outside a link's query, `key` and `signature` mostly name things that are no secret. */
export function claimOf(name: string, inQuery = false): Claim | undefined {
  const words = name
    .slice(-80)
    .replace(/(?<=[a-z\d])(?=[A-Z])|[-. ]+/g, "_")
    .toLowerCase();
  const stem = words.endsWith("ss") ? words : words.replace(SUFFIX, "");
  if (NOT_SECRET.test(stem)) return undefined;
  if (CERTAIN.test(stem)) return "certain";
  if (/(?:^|_)(?:pin(?:_?code)?|t?otp(?:_?code)?|cv[vc])$/.test(stem)) return "digits";
  if (/(?:^|_)cookie$/.test(stem)) return "cookies";
  const isKey = /^[A-Z\d_]+_KEY$/.test(name) || (inQuery && /(?:^|_)(?:key|sig|signature)$/.test(stem));
  return isKey || LIKELY.test(stem) ? "likely" : undefined;
}
