import { isMap, isScalar, isSeq, type Node, parseDocument } from "yaml";

/** The deepest key along a dotted path. A tool's own name may have dots, so the longest key that fits is taken. */
function keyAlong(node: unknown, path: string): Node | undefined {
  const [fitting] = (isMap(node) ? node.items : [])
    .flatMap(({ key, value }) => (isScalar(key) ? { key, value, name: String(key.value) } : []))
    .filter(({ name }) => `${path}.`.startsWith(`${name}.`))
    .sort((a, b) => b.name.length - a.name.length);
  return fitting && (keyAlong(fitting.value, path.slice(fitting.name.length + 1)) ?? fitting.key);
}

/** Where a policy's text has a rule: one with that name, or a setting such as `tools.refund.tier`. */
export function placeOfRule(source: string, rule: string): { from: number; to: number } | undefined {
  const document = parseDocument(source);
  const rules = document.get("rules");
  const names = (isSeq(rules) ? rules.items : []).map((item) => isMap(item) && item.get("name", true));
  const node = names.find((name) => name && name.value === rule) || keyAlong(document.contents, rule);
  return node?.range ? { from: node.range[0], to: node.range[1] } : undefined;
}
