"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ApiError } from "./request";

const isRefusal = (error: Error): boolean => error instanceof ApiError && error.status >= 400 && error.status < 500;

function createClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      queries: {
        // Sharing rebuilds objects key by key, which is slow on megabytes and unsafe for a "__proto__" key.
        structuralSharing: false,
        networkMode: "always",
        staleTime: 30_000,
        retry: (failures, error) => failures < 2 && !isRefusal(error),
      },
      // By default a change made offline is sent later. An approval must go now or fail.
      mutations: { networkMode: "always" },
    },
  });
}

export function QueryProvider({ children }: { children: ReactNode }): ReactNode {
  const [client] = useState(createClient);
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
