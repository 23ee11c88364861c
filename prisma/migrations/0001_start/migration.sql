CREATE TABLE "Chain" (
    "id" INTEGER NOT NULL,
    "length" BIGINT NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "secretCheck" TEXT NOT NULL,

    CONSTRAINT "Chain_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "AuditBatch" (
    "chainId" INTEGER NOT NULL,
    "first" BIGINT NOT NULL,
    "entries" BYTEA NOT NULL,

    CONSTRAINT "AuditBatch_pkey" PRIMARY KEY ("chainId","first")
);

CREATE TABLE "PolicyVersion" (
    "version" INTEGER NOT NULL,
    "source" TEXT NOT NULL,
    "sourceHash" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "summary" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "PolicyVersion_pkey" PRIMARY KEY ("version")
);

CREATE TABLE "Person" (
    "id" UUID NOT NULL,
    "email" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "passwordHash" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "removedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Person_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "PersonToken" (
    "hash" TEXT COLLATE "C" NOT NULL,
    "personId" UUID NOT NULL,
    "canReview" BOOLEAN NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "PersonToken_pkey" PRIMARY KEY ("hash")
);

CREATE TABLE "SpentLink" (
    "nonce" TEXT NOT NULL,

    CONSTRAINT "SpentLink_pkey" PRIMARY KEY ("nonce")
);

CREATE TABLE "Throttle" (
    "key" TEXT COLLATE "C" NOT NULL,
    "count" INTEGER NOT NULL,
    "until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Throttle_pkey" PRIMARY KEY ("key")
);

CREATE TABLE "AgentKey" (
    "id" UUID NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,
    "agent" TEXT NOT NULL,
    "hint" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "revokedAt" TIMESTAMPTZ(3),

    CONSTRAINT "AgentKey_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Task" (
    "id" UUID NOT NULL,
    "rootId" UUID NOT NULL,
    "ancestors" TEXT[],
    "traceId" TEXT NOT NULL,
    "agent" TEXT NOT NULL,
    "user" TEXT,
    "conversation" TEXT,
    "keyIds" TEXT[],
    "tools" JSONB,
    "title" BYTEA,
    "attributes" BYTEA,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "endedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Task_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "TaskToken" (
    "hash" TEXT COLLATE "C" NOT NULL,
    "taskId" UUID NOT NULL,
    "keyIds" TEXT[],
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "TaskToken_pkey" PRIMARY KEY ("hash")
);

CREATE TABLE "Delegation" (
    "hash" TEXT COLLATE "C" NOT NULL,
    "parentId" UUID NOT NULL,
    "agent" TEXT NOT NULL,
    "goal" BYTEA NOT NULL,
    "tools" JSONB,
    "keyIds" TEXT[],
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "redeemedAs" UUID,

    CONSTRAINT "Delegation_pkey" PRIMARY KEY ("hash")
);

CREATE TABLE "Message" (
    "id" UUID NOT NULL,
    "rootId" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "kind" TEXT NOT NULL,
    "text" BYTEA NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Message_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Tree" (
    "id" UUID NOT NULL,
    "strikes" JSONB NOT NULL,
    "strikesPolicy" INTEGER NOT NULL,
    "resets" JSONB NOT NULL,

    CONSTRAINT "Tree_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Call" (
    "id" UUID NOT NULL,
    "rootId" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "agent" TEXT NOT NULL,
    "tool" TEXT COLLATE "C" NOT NULL,
    "callId" TEXT,
    "args" BYTEA NOT NULL,
    "argsBytes" INTEGER NOT NULL,
    "argsHash" TEXT NOT NULL,
    "attempt" INTEGER,
    "policyVersion" INTEGER NOT NULL,
    "tier" TEXT,
    "effect" TEXT,
    "state" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "rule" TEXT,
    "explanation" BYTEA,
    "quorum" INTEGER,
    "approvedBy" TEXT[],
    "expiresAt" TIMESTAMPTZ(3),
    "claimKey" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Call_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Outcome" (
    "callId" UUID NOT NULL,
    "id" UUID NOT NULL,
    "rootId" UUID NOT NULL,
    "failed" BOOLEAN NOT NULL,
    "report" BYTEA NOT NULL,
    "reportBytes" INTEGER NOT NULL,
    "reportHash" TEXT NOT NULL,
    "reportKey" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Outcome_pkey" PRIMARY KEY ("callId")
);

CREATE TABLE "Review" (
    "id" UUID NOT NULL,
    "callId" UUID NOT NULL,
    "rootId" UUID NOT NULL,
    "personId" UUID NOT NULL,
    "decision" TEXT NOT NULL,
    "completes" BOOLEAN NOT NULL,
    "note" BYTEA,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Review_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Mark" (
    "key" TEXT COLLATE "C" NOT NULL,
    "callId" UUID NOT NULL,
    "request" TEXT,
    "made" BOOLEAN NOT NULL,

    CONSTRAINT "Mark_pkey" PRIMARY KEY ("key")
);

CREATE TABLE "Charge" (
    "key" TEXT COLLATE "C" NOT NULL,
    "id" UUID NOT NULL,
    "before" TEXT NOT NULL,
    "after" TEXT NOT NULL,

    CONSTRAINT "Charge_pkey" PRIMARY KEY ("key","id")
);

CREATE UNIQUE INDEX "Person_email_key" ON "Person"("email") WHERE ("removedAt" IS NULL);

CREATE INDEX "PersonToken_personId_idx" ON "PersonToken"("personId");

CREATE UNIQUE INDEX "AgentKey_hash_key" ON "AgentKey"("hash");

CREATE INDEX "Task_rootId_id_idx" ON "Task"("rootId", "id");

CREATE INDEX "Task_agent_id_idx" ON "Task"("agent", "id");

CREATE INDEX "Task_agent_conversation_idx" ON "Task"("agent", "conversation") WHERE ("endedAt" IS NULL) AND (conversation IS NOT NULL);

CREATE INDEX "Message_rootId_id_idx" ON "Message"("rootId", "id");

CREATE INDEX "Call_rootId_id_idx" ON "Call"("rootId", "id");

CREATE INDEX "Call_open_idx" ON "Call"("rootId") WHERE ("expiresAt" IS NOT NULL);

CREATE INDEX "Call_expiresAt_idx" ON "Call"("expiresAt") WHERE ("expiresAt" IS NOT NULL);

CREATE INDEX "Call_state_id_idx" ON "Call"("state", "id") WHERE ("state" != 'running');

CREATE INDEX "Call_reason_id_idx" ON "Call"("reason", "id") WHERE ("reason" != 'tier');

CREATE UNIQUE INDEX "Call_rootId_tool_attempt_key" ON "Call"("rootId", "tool", "attempt");

CREATE INDEX "Outcome_rootId_id_idx" ON "Outcome"("rootId", "id");

CREATE INDEX "Review_callId_idx" ON "Review"("callId");

CREATE INDEX "Review_personId_idx" ON "Review"("personId");

CREATE INDEX "Review_rootId_id_idx" ON "Review"("rootId", "id");

-- What Prisma's schema cannot say.

-- The one clock that every deadline is compared with.
CREATE FUNCTION haltline_now() RETURNS timestamptz LANGUAGE sql AS 'SELECT clock_timestamp()';

-- A function only for its setting: a plan made while the table is empty would be kept, and scan it for ever.
CREATE FUNCTION haltline_marked(keys text[]) RETURNS boolean LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan
AS 'BEGIN RETURN EXISTS (SELECT FROM "Mark" WHERE key = ANY (keys)); END';

-- Large bodies come compressed, and compressing audit entries would lengthen every decision.
ALTER TABLE "AuditBatch" ALTER "entries" SET STORAGE EXTERNAL;
ALTER TABLE "Call" ALTER "args" SET STORAGE EXTERNAL;
ALTER TABLE "Outcome" ALTER "report" SET STORAGE EXTERNAL;
ALTER TABLE "Message" ALTER "text" SET STORAGE EXTERNAL;
