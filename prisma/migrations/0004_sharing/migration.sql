CREATE TABLE "ContextChange" (
    "id" UUID NOT NULL,
    "rootId" UUID NOT NULL,
    "region" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "agent" TEXT,
    "taskId" UUID,
    "personId" UUID,
    "owner" TEXT,
    "before" BYTEA,
    "after" BYTEA NOT NULL,
    "afterDigest" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "ContextChange_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Mail" (
    "id" UUID NOT NULL,
    "rootId" UUID NOT NULL,
    "taskId" UUID NOT NULL,
    "sender" TEXT NOT NULL,
    "recipient" TEXT NOT NULL,
    "body" BYTEA NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "acknowledgedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Mail_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "SharingUse" (
    "id" TEXT NOT NULL,
    "keys" INTEGER NOT NULL,
    "bytes" INTEGER NOT NULL,

    CONSTRAINT "SharingUse_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "ContextChange_rootId_region_key_version_key" ON "ContextChange"("rootId", "region", "key", "version");

CREATE INDEX "ContextChange_rootId_id_idx" ON "ContextChange"("rootId", "id");

CREATE INDEX "Mail_rootId_id_idx" ON "Mail"("rootId", "id");

CREATE INDEX "Mail_rootId_recipient_id_idx" ON "Mail"("rootId", "recipient", "id") WHERE ("acknowledgedAt" IS NULL);

CREATE INDEX "ContextChange_rootId_region_key_idx" ON "ContextChange"("rootId", "region", "key") WHERE ("version" = 1);
