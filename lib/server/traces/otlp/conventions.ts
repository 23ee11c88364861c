import type { Json, JsonObject } from "@/lib/contracts/common";
import type { Operation, TraceSpan } from "@/lib/contracts/traces";
import { spentOf } from "../spent";
import type { SpanBody } from "./request";

/** What the waterfall shows of a span. */
export interface SpanHead extends Pick<
  TraceSpan,
  "name" | "failed" | "operation" | "model" | "tool" | "callId" | "tokens" | "cost"
> {
  service?: string;
}

/** By `gen_ai.operation.name`, or by `openinference.span.kind` in lower case. */
const OPERATIONS = new Map<string, Operation>([
  ...["chat", "text_completion", "generate_content", "embeddings", "llm", "embedding"].map(
    (name) => [name, "model"] as const,
  ),
  ...["execute_tool", "tool"].map((name) => [name, "tool"] as const),
  ...["invoke_agent", "create_agent", "invoke_workflow", "agent"].map((name) => [name, "agent"] as const),
  ...["retrieval", "retriever", "reranker"].map((name) => [name, "retrieval"] as const),
]);

/** GenAI's present names, its earlier ones, OpenInference's and the AI SDK's. */
const NAMES = {
  operation: ["gen_ai.operation.name", "openinference.span.kind"],
  model: ["gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "embedding.model_name"],
  tool: ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"],
  callId: ["gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id"],
  inputTokens: ["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"],
  outputTokens: ["gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"],
  tokens: ["gen_ai.usage.total_tokens", "llm.token_count.total"],
  cost: ["gen_ai.usage.cost", "llm.cost.total"],
  input: ["gen_ai.input.messages", "gen_ai.tool.call.arguments", "gen_ai.prompt", "input.value", "ai.toolCall.args"],
  output: [
    "gen_ai.output.messages",
    "gen_ai.tool.call.result",
    "gen_ai.completion",
    "output.value",
    "ai.toolCall.result",
  ],
};

const nameOf = (attributes: JsonObject, what: keyof typeof NAMES): string | undefined =>
  NAMES[what].find((name) => attributes[name] != null);

const textOf = (value: Json | undefined): string | undefined => (typeof value === "string" && value) || undefined;

export function headOf({ name, error, attributes, resource }: SpanBody): SpanHead {
  const read = (what: keyof typeof NAMES): Json | undefined => {
    const found = nameOf(attributes, what);
    return found && attributes[found];
  };
  const [tool, model, named] = [textOf(read("tool")), textOf(read("model")), textOf(read("operation"))];
  const guessed = tool ? "tool" : model ? "model" : undefined;
  const operation = named ? OPERATIONS.get(named.toLowerCase()) : guessed;
  const isTool = operation === "tool";
  return {
    name,
    failed: error !== undefined || undefined,
    operation,
    model,
    tool: isTool ? (tool ?? name.replace(/^execute_tool /, "")) : undefined,
    callId: isTool ? textOf(read("callId")) : undefined,
    service: textOf(resource["service.name"]),
    ...spentOf({
      inputTokens: read("inputTokens"),
      outputTokens: read("outputTokens"),
      tokens: read("tokens"),
      cost: read("cost"),
    }),
  };
}

/** A span's body for reading, with its input and output lifted out of the attributes. */
export function partsOf({ attributes, ...rest }: SpanBody): JsonObject {
  const [input, output] = [nameOf(attributes, "input"), nameOf(attributes, "output")];
  const others = Object.entries(attributes).filter(([name]) => name !== input && name !== output);
  const { name, error, ...context } = rest;
  return {
    name,
    error,
    input: input && attributes[input],
    output: output && attributes[output],
    attributes: Object.fromEntries(others),
    ...context,
  } as JsonObject;
}
