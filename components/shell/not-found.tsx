import { Compass } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Empty } from "@/components/ui/empty";

export function NotFound(): ReactNode {
  return (
    <main className="flex min-h-dvh">
      <title>Not found · Haltline</title>
      <h1 className="sr-only">Not found</h1>
      <Empty icon={Compass} title="There is no such page">
        Check the address, or{" "}
        <Link href="/" className="link">
          go to the inbox
        </Link>
        .
      </Empty>
    </main>
  );
}
