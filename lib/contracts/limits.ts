const MIB = 1024 * 1024;

export const LIMITS = {
  askBytes: 4 * MIB,
  resultBytes: 32 * MIB,
  policyBytes: 4 * MIB,
  /** Any other request body. */
  bodyBytes: 2 * MIB,
  /** Levels of objects and lists in one request body. */
  nesting: 128,
  openHoldsPerTree: 100,
  /** Tasks from a root down to its deepest sub-task, both included. */
  treeDepth: 8,
  pageItems: 1000,
  claimWaitSeconds: 60,
} as const;
