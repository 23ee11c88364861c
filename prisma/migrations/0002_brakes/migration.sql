ALTER TABLE "Call" ADD "claimedAt" TIMESTAMPTZ(3), ADD "ticket" JSONB;
ALTER TABLE "Outcome" ADD "status" INTEGER, ADD "usage" JSONB;
ALTER TABLE "Task" ADD "budget" JSONB;
ALTER TABLE "Delegation" ADD "rootId" UUID NOT NULL, ADD "budget" JSONB;

CREATE INDEX "Outcome_id_idx" ON "Outcome"("id");
CREATE INDEX "Outcome_failed_idx" ON "Outcome"("id") WHERE ("failed" = true);
CREATE INDEX "Delegation_rootId_idx" ON "Delegation"("rootId");
CREATE INDEX "Task_traceId_idx" ON "Task"("traceId");

-- With room on each page, an update needs no new index entry.
CREATE TABLE "Gauge" (
    "key" TEXT COLLATE "C" NOT NULL,
    "value" JSONB,

    CONSTRAINT "Gauge_pkey" PRIMARY KEY ("key")
) WITH (fillfactor = 50);

CREATE TABLE "Halt" (
    "id" UUID NOT NULL,
    "scope" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "by" TEXT NOT NULL,
    "note" BYTEA,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "liftedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Halt_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "Halt_scope_target_key" ON "Halt"("scope", "target") WHERE ("liftedAt" IS NULL);

CREATE TABLE "Veto" (
    "id" UUID NOT NULL,
    "rootId" UUID NOT NULL,
    "by" TEXT NOT NULL,
    "reason" BYTEA NOT NULL,
    "confirmed" BOOLEAN NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Veto_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "Veto_rootId_id_idx" ON "Veto"("rootId", "id");
