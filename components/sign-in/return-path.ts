/** Where to go after signing in: the page that was asked for, if it is this server's. */
export function returnUrl(asked: string | null, origin: string): string {
  const url = asked && URL.canParse(asked, origin) ? new URL(asked, origin) : undefined;
  // The whole address, since a bare path such as "//host" would name another server.
  return url && url.href.startsWith(`${origin}/`) ? url.href : `${origin}/`;
}

export function goToSignIn(): void {
  const here = location.pathname + location.search;
  location.replace(here === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next: here })}`);
}
