import type { Time } from "./common";

export type AlertLevel = "INFO" | "WARN" | "CRITICAL";

/** An item of `GET /v1/alerts`, newest first. */
export interface AlertView {
  id: string;
  level: AlertLevel;
  /** Such as `breaker_opened`. */
  kind: string;
  message: string;
  agent: string | null;
  rootTaskId: string | null;
  createdAt: Time;
}
