export const agentSharingFields = {};
export const policySharingFields = {};
