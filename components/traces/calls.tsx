"use client";

import type { ReactNode } from "react";
import { PageHeader } from "@/components/shell/page-header";
import { CallBrowser } from "./call-browser";

export function Calls(): ReactNode {
  return (
    <>
      <PageHeader title="Calls" />
      <CallBrowser task={null} />
    </>
  );
}
