/** One JSON line on standard error. Only the error's own words are logged: its other fields may quote a request. */
export function logError(during: string, error: unknown): void {
  const cause = error instanceof Error ? (error.stack ?? error.message) : String(error);
  console.error(JSON.stringify({ time: new Date().toISOString(), level: "error", during, cause }));
}
