export const toolSecretFields = {};
