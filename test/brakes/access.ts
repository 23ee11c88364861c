import { type Access, ADMINS, REVIEWERS, STAFF } from "../support/callers";

export const access: Access = [
  [STAFF, ["GET /v1/overview", "GET /v1/tasks/:id/report", "GET /v1/halts"]],
  [REVIEWERS, ["POST /v1/halts", "POST /v1/breakers/close", "POST /v1/agents/:name/restore"]],
  [ADMINS, ["DELETE /v1/halts/:id", "POST /v1/tasks/:id/budget"]],
  [["task"], ["POST /v1/plans", "GET /v1/plans", "POST /v1/plans/:id", "POST /v1/vetoes"]],
  // For auditors, which the table's task is not.
  [[], ["GET /v1/tree", "GET /v1/tree/calls"]],
];
