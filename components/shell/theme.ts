export const THEME_KEY = "haltline.theme";

/** Runs before the first paint, so that a chosen theme never flashes the other one. */
export const THEME_SCRIPT = `document.documentElement.dataset.theme=JSON.parse(localStorage.getItem("${THEME_KEY}"))??"system"`;
