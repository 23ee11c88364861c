import type { Feature } from "../services";

export const addAlerts: Feature = () => {};
