import type { PolicyDocument } from "@/lib/contracts/policy";
import type { ReportFault } from "./types";

export type Sharing = object;

export const compileSharing = (_document: PolicyDocument, _report: ReportFault): Sharing => ({});
