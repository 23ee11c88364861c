import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import {
  ArrowLeftRight,
  Bell,
  Bot,
  FileCode,
  Gauge,
  Inbox,
  ListTree,
  LogOut,
  OctagonX,
  ScrollText,
  Users,
  Wrench,
} from "lucide-react";
import { signOut } from "next-auth/react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import type { Connection } from "@/components/live/use-live";
import type { Me } from "@/lib/contracts/people";
import { roleMay } from "@/lib/contracts/permissions";
import { Logo } from "./logo";
import { ThemeSwitch } from "./theme-switch";

const PAGES = [
  { href: "/", name: "Inbox", Icon: Inbox, needs: "read" },
  { href: "/overview", name: "Overview", Icon: Gauge, needs: "read" },
  { href: "/traces", name: "Traces", Icon: ListTree, needs: "read" },
  { href: "/calls", name: "Calls", Icon: ArrowLeftRight, needs: "read" },
  { href: "/reasons", name: "Reasons", Icon: OctagonX, needs: "read" },
  { href: "/tools", name: "Tools", Icon: Wrench, needs: "read" },
  { href: "/agents", name: "Agents", Icon: Bot, needs: "read" },
  { href: "/policy", name: "Policy", Icon: FileCode, needs: "read" },
  { href: "/alerts", name: "Alerts", Icon: Bell, needs: "read" },
  { href: "/audit", name: "Audit", Icon: ScrollText, needs: "audit:read" },
  { href: "/people", name: "People", Icon: Users, needs: "people:manage" },
] as const;

const CONNECTION_WORDS: Record<Connection, string> = { connecting: "Connecting", live: "Live", lost: "Offline" };

export function Sidebar({ me, waiting, connection }: { me: Me; waiting: number; connection: Connection }): ReactNode {
  const section = `/${usePathname().split("/")[1]}`;
  const leave = useMutation({
    mutationFn: () => signOut({ redirect: false, callbackUrl: "/" }),
    onSuccess: () => location.replace("/sign-in"),
  });
  return (
    <header className="flex shrink-0 flex-wrap items-center gap-y-1 bg-panel p-2 max-md:border-b md:w-50 md:flex-col md:flex-nowrap md:items-stretch md:border-r">
      <div className="flex items-center justify-between gap-3 px-2 max-md:flex-1 md:mb-2 md:h-8">
        <Logo />
        <p className="flex items-center gap-1.5 text-xs text-muted">
          <span className={clsx("size-1.5 rounded-full", connection === "live" ? "bg-allow" : "border border-muted")} />
          {CONNECTION_WORDS[connection]}
        </p>
      </div>
      <nav
        aria-label="Pages"
        className="flex max-md:order-last max-md:w-full max-md:flex-wrap max-md:gap-x-1 md:min-h-0 md:flex-1 md:flex-col md:gap-0.5 md:overflow-y-auto"
      >
        {PAGES.filter(({ needs }) => roleMay(me.role, needs)).map(({ href, name, Icon }) => (
          <Link
            key={href}
            href={href}
            aria-current={href === section ? "page" : undefined}
            className="flex h-8 shrink-0 items-center gap-1 rounded-md px-1.5 font-medium text-muted hover:bg-hover aria-[current]:bg-chosen aria-[current]:text-ink max-md:text-xs md:gap-2.5 md:px-2"
          >
            <Icon size={15} className="max-md:hidden" />
            {name}
            {href === "/" && waiting > 0 && (
              <span className="ml-auto rounded-full bg-ink px-1.5 text-[11px] leading-4.5 text-page tabular-nums">
                {waiting}
              </span>
            )}
          </Link>
        ))}
      </nav>
      <div className="px-2 max-md:hidden">
        <p className="truncate font-medium" title={me.email ?? undefined}>
          {me.email}
        </p>
        <p className="text-xs text-muted capitalize">{me.role}</p>
      </div>
      <div className="flex items-center justify-between gap-1 md:p-1">
        <ThemeSwitch />
        <button
          type="button"
          onClick={() => leave.mutate()}
          className="flex h-7 items-center gap-1.5 rounded-md px-1.5 text-xs text-muted hover:bg-hover"
        >
          <LogOut size={13} />
          <span className="max-md:sr-only">Sign out</span>
        </button>
      </div>
      {leave.error && (
        <p role="alert" className="w-full px-2 text-xs text-deny">
          You are still signed in: the server did not answer.
        </p>
      )}
    </header>
  );
}
