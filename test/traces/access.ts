import { type Access, STAFF } from "../support/callers";

export const access: Access = [
  [
    STAFF,
    [
      "GET /v1/calls/export",
      "GET /v1/calls/:id/lineage",
      "GET /v1/reasons",
      "GET /v1/traces",
      "GET /v1/traces/:traceId",
      "GET /v1/traces/:traceId/spans/:spanId",
    ],
  ],
  [["task"], ["POST /v1/turns"]],
];
