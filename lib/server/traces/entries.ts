export type TraceEntry = never;
