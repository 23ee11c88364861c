import { type Access, ADMINS, STAFF } from "../support/callers";

export const access: Access = [
  [STAFF, ["GET /v1/alerts"]],
  [
    ADMINS,
    [
      "GET /v1/alert-channels",
      "POST /v1/alert-channels",
      "PATCH /v1/alert-channels/:id",
      "DELETE /v1/alert-channels/:id",
      "POST /v1/alert-channels/:id/test",
    ],
  ],
];
