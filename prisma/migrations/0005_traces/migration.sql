CREATE TABLE "ModelTurn" (
    "id" UUID NOT NULL,
    "rootId" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "agent" TEXT NOT NULL,
    "head" BYTEA NOT NULL,
    "body" BYTEA NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "endedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "ModelTurn_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Stray" (
    "callId" UUID NOT NULL,
    "rootId" UUID NOT NULL,
    "report" BYTEA NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Stray_pkey" PRIMARY KEY ("callId")
);

CREATE TABLE "Span" (
    "traceId" UUID NOT NULL,
    "spanId" TEXT NOT NULL,
    "parentId" TEXT,
    "agent" TEXT,
    "startMs" DOUBLE PRECISION NOT NULL,
    "endMs" DOUBLE PRECISION NOT NULL,
    "head" BYTEA NOT NULL,
    "body" BYTEA NOT NULL,

    CONSTRAINT "Span_pkey" PRIMARY KEY ("traceId", "spanId")
);

CREATE TABLE "Trace" (
    "traceId" UUID NOT NULL,
    "agent" TEXT,
    "head" BYTEA NOT NULL,
    "hasRoot" BOOLEAN NOT NULL,
    "spans" INTEGER NOT NULL,
    "startMs" DOUBLE PRECISION NOT NULL,
    "endMs" DOUBLE PRECISION NOT NULL,
    "receivedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Trace_pkey" PRIMARY KEY ("traceId")
);

CREATE TABLE "CallBlock" (
    "lastId" UUID NOT NULL,
    "afterId" UUID NOT NULL,
    "stale" BOOLEAN NOT NULL,
    "open" BOOLEAN NOT NULL,
    "facets" BYTEA NOT NULL,
    "grams" BYTEA NOT NULL,

    CONSTRAINT "CallBlock_pkey" PRIMARY KEY ("lastId")
);

CREATE TABLE "Tally" (
    "stepMs" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "key" TEXT NOT NULL,
    "agent" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "verdict" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "rule" TEXT NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "Tally_pkey" PRIMARY KEY ("stepMs", "at", "key")
);

CREATE TABLE "Progress" (
    "name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "upTo" UUID NOT NULL,

    CONSTRAINT "Progress_pkey" PRIMARY KEY ("name")
);

CREATE INDEX "ModelTurn_rootId_id_idx" ON "ModelTurn"("rootId", "id");

CREATE INDEX "Stray_rootId_idx" ON "Stray"("rootId");

CREATE INDEX "Trace_receivedAt_traceId_idx" ON "Trace"("receivedAt", "traceId");

CREATE INDEX "CallBlock_due_idx" ON "CallBlock"("lastId") WHERE (stale OR open);

-- Large bodies come compressed.
ALTER TABLE "ModelTurn" ALTER "body" SET STORAGE EXTERNAL;
ALTER TABLE "Stray" ALTER "report" SET STORAGE EXTERNAL;
ALTER TABLE "Span" ALTER "body" SET STORAGE EXTERNAL;

-- A search reads four bytes of a filter: the small one from its row, the large one from a single chunk.
ALTER TABLE "CallBlock" ALTER "facets" SET STORAGE PLAIN, ALTER "grams" SET STORAGE EXTERNAL;
