import type { AlertLevel } from "@/lib/contracts/alerts";

export type AlertEntry = { type: "alert.raised"; alert: string; level: AlertLevel; kind: string; message: string };
