export const traceOf = (rootTaskId: string, callId?: string): string =>
  `/traces/${rootTaskId}${callId ? `?call=${callId}` : ""}`;
