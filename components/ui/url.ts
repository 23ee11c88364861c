import { useSearchParams } from "next/navigation";

/** Next follows the History API, so this changes the address without a request. */
export function setUrlParams(changes: Record<string, string | null>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.href !== location.href) history.replaceState(null, "", url);
}

export const useUrlParam = (name: string): string | null => useSearchParams().get(name) || null;
