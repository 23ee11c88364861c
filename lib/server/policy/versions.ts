import type { PolicyEdit, PolicyVersionView, PolicyView } from "@/lib/contracts/policy-api";
import { formatPath } from "@/lib/contracts/faults";
import { editPolicy } from "@/lib/policy/edit";
import type { PolicyVersion, Prisma } from "../database/generated/client";
import type { StaffCaller } from "../http/credentials";
import { ApiError, notFound } from "../http/problem";
import type { Services } from "../services";
import { digest } from "../tokens";
import { compileOnce, EMPTY_POLICY } from "./current";

const NONE: PolicyVersion = {
  version: 0,
  source: EMPTY_POLICY,
  sourceHash: digest(EMPTY_POLICY),
  author: "",
  summary: "No policy yet",
  createdAt: new Date(0),
};

const latest = async (prisma: Prisma.TransactionClient): Promise<PolicyVersion> =>
  (await prisma.policyVersion.findFirst({ orderBy: { version: "desc" } })) ?? NONE;

export function versionView({ version, author, summary, createdAt }: Omit<PolicyVersion, "source">): PolicyVersionView {
  return { version, author, summary, createdAt: createdAt.toISOString() };
}

/** Without `version`, the policy in force. */
export async function readPolicy({ prisma }: Services, version?: number): Promise<PolicyView> {
  const row =
    version === undefined ? await latest(prisma) : await prisma.policyVersion.findUnique({ where: { version } });
  if (!row) throw notFound("version of the policy");
  return { ...versionView(row), source: row.source, document: (await compileOnce(row.source)).document };
}

interface Change {
  by: StaffCaller;
  summary: string;
  /** The If-Match header. */
  ifMatch?: string;
  rewrite: (source: string) => string;
}

function checkMatch(ifMatch: string | undefined, version: number): void {
  const tags = ifMatch?.split(",").map((tag) => tag.trim().replace(/^W\/|"/g, ""));
  if (!tags || tags.includes("*") || tags.includes(String(version))) return;
  throw new ApiError(
    412,
    `The policy has changed: it is now version ${version}. Fetch it, and make your change again.`,
  );
}

/** Saving the text that is already in force makes no new version. */
export async function savePolicy(
  { prisma, ledger }: Services,
  { by, summary, ifMatch, rewrite }: Change,
): Promise<{ version: number }> {
  for (;;) {
    const base = await latest(prisma);
    checkMatch(ifMatch, base.version);
    const source = rewrite(base.source).toWellFormed();
    // Compiled before the chain is locked, so that decisions go on meanwhile.
    await compileOnce(source);
    if (source === base.source) return { version: base.version };
    const version = base.version + 1;
    const sourceHash = digest(source);
    const saved = await ledger.transact(async ({ prisma, now, record }) => {
      const data = { version, source, sourceHash, author: by.name, summary, createdAt: now };
      const { count } = await prisma.policyVersion.createMany({ data, skipDuplicates: true });
      if (count > 0) record({ type: "policy.saved", by: by.actor, version, source: sourceHash });
      return count > 0;
    });
    if (saved) return { version };
  }
}

export function applyEdits(
  services: Services,
  by: StaffCaller,
  edits: readonly PolicyEdit[],
  ifMatch?: string,
): Promise<{ version: number }> {
  const places = [...new Set(edits.map(({ path }) => formatPath(path)))];
  const summary = `Changed ${places.slice(0, 3).join(", ")}${places.length > 3 ? ` and ${places.length - 3} more` : ""}`;
  return savePolicy(services, { by, summary, ifMatch, rewrite: (source) => editPolicy(source, edits) });
}
