import type { Access } from "../support/callers";

export const access: Access = [
  [["task"], ["POST /v1/messages", "GET /v1/messages", "POST /v1/messages/:id/ack", "PUT /v1/context/:region/:key"]],
  // The task of that test may read no region. Who may is tested in context.test.ts.
  [[], ["GET /v1/context/:region", "GET /v1/context/:region/:key"]],
  [["viewer", "reviewer", "reviewerWithoutCanReview", "admin"], ["GET /v1/tasks/:id/context"]],
  [["reviewer", "admin"], ["PUT /v1/tasks/:id/context/:region/:key"]],
];
