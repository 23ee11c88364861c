import type { Feature } from "../services";

export const addAudit: Feature = () => {};
