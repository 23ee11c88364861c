export type AuditEntry = never;
