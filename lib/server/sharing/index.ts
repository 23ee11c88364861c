import type { Feature } from "../services";

export const addSharing: Feature = () => {};
