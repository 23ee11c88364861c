import { type Access, ADMINS, STAFF } from "../support/callers";

export const access: Access = [
  [STAFF, ["GET /v1/calls/:id/check"]],
  [ADMINS, ["GET /v1/audit", "GET /v1/audit/entries", "POST /v1/erasures"]],
  [ADMINS, ["check", "export", "report", "secret-search"].map((name) => `POST /v1/audit/${name}`)],
];
