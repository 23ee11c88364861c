import type { ReactNode } from "react";
import { send } from "@/components/api/request";
import { useClock } from "@/components/live/clock";
import { Inline } from "@/components/text/literal";
import { span } from "@/components/ui/format";
import type { BreakerView } from "@/lib/contracts/brakes";
import { BrakeButton } from "./brake-button";
import { HaltButton } from "./halts";
import { Row, Rows } from "./rows";

function Breaker({ breaker: { key, tool, host, agent, until } }: { breaker: BreakerView }): ReactNode {
  const seconds = useClock((nowMs) => Math.max(0, Math.ceil((Date.parse(until) - nowMs) / 1000)));
  const subject = host ? `${tool} at ${host}` : tool;
  return (
    <Row
      actions={
        <>
          <BrakeButton
            needs="brakes:set"
            label="Close"
            name={`Close the breaker of ${subject}`}
            title={<Inline text={`Close the breaker of ${subject}?`} />}
            action="Close the breaker"
            send={() => send("POST", "/v1/breakers/close", { key })}
          >
            <p className="text-muted">
              Every agent may call it again at once, even if the service asked for a longer rest. If it still fails, the
              breaker opens again.
            </p>
          </BrakeButton>
          <HaltButton scope="tool" target={tool} label="Halt the tool" />
        </>
      }
    >
      <p className="font-mono text-xs leading-5 font-semibold">
        <Inline text={subject} />
      </p>
      <p className="text-xs text-muted tabular-nums">
        Open for <Inline text={agent ?? "all agents"} />.{" "}
        {seconds > 0 ? `One trial call may go in ${span(seconds * 1000)}.` : "The next call is its trial."}
      </p>
    </Row>
  );
}

export function BreakerList({ breakers }: { breakers: BreakerView[] }): ReactNode {
  // A breaker that is open for all says it for each agent too.
  const forAll = new Set(breakers.filter(({ agent }) => agent === null).map(({ key }) => key));
  return (
    <Rows label="Open breakers">
      {breakers
        .filter(({ key, agent }) => agent === null || !forAll.has(key))
        .map((breaker) => (
          <Breaker key={`${breaker.key}\n${breaker.agent}`} breaker={breaker} />
        ))}
    </Rows>
  );
}
