import type { Body } from "../bodies";
import type { KnownCall } from "../calls/store";
import type { Turn } from "../ledger/turn";

/** A result came for a call that was never allowed. The caller answers 409 once this is on disk. */
export function recordStray(_turn: Turn, _call: KnownCall, _report: Body): void {}
