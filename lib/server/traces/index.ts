import { CallsQuery } from "@/lib/contracts/browsing";
import { listCalls, readCall } from "../calls/queries";
import type { Feature } from "../services";

export const addTraces: Feature = ({ route, prisma }) => {
  route({ method: "GET", url: "/v1/calls", needs: "read", query: CallsQuery }, ({ query }) => listCalls(prisma, query));

  route({ method: "GET", url: "/v1/calls/:id", needs: "read" }, ({ id }) => readCall(prisma, id));
};
