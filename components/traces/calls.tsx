"use client";

import type { ReactNode } from "react";
import { PageHeader } from "@/components/shell/page-header";
import { CallBrowser, CallFilters } from "./call-browser";

export function Calls(): ReactNode {
  return (
    <>
      <PageHeader title="Calls">
        <CallFilters />
      </PageHeader>
      <CallBrowser task={null} />
    </>
  );
}
