export const ADMINS = ["admin", "adminToken"];
export const REVIEWERS = ["reviewer", "reviewerWithoutCanReview", ...ADMINS];
export const STAFF = ["viewer", ...REVIEWERS];
export const ANYONE = ["nobody", "stranger", "key", "task", ...STAFF];

/** Who gets past the gate of which routes. */
export type Access = [callers: string[], routes: string[]][];
