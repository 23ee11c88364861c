/** Where to go after signing in: the page that was asked for, if it is this server's. */
export function returnUrl(asked: string | null, origin: string): string {
  const inbox = `${origin}/`;
  try {
    // The whole address, since a bare path such as "//host" would name another server.
    const { href } = new URL(asked ?? "/", origin);
    return href.startsWith(inbox) ? href : inbox;
  } catch {
    return inbox;
  }
}

export function goToSignIn(): void {
  const here = location.pathname + location.search;
  location.replace(here === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next: here })}`);
}
