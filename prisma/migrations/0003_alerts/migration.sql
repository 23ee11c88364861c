CREATE TABLE "Alert" (
    "id" UUID NOT NULL,
    "level" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "message" BYTEA NOT NULL,
    "agent" TEXT,
    "rootId" UUID,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Alert_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "AlertChannel" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "destination" TEXT NOT NULL,
    "target" BYTEA NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "cursor" UUID NOT NULL,
    "digestHour" INTEGER,
    "timeZone" TEXT,
    "digestFrom" UUID NOT NULL,
    "digestAt" TIMESTAMPTZ(3),
    "lease" UUID,
    "freeAt" TIMESTAMPTZ(3) NOT NULL,
    "retryAt" TIMESTAMPTZ(3) NOT NULL,
    "failures" INTEGER NOT NULL,
    "lastSentAt" TIMESTAMPTZ(3),
    "lastError" TEXT,
    "lastErrorAt" TIMESTAMPTZ(3),

    CONSTRAINT "AlertChannel_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "AlertDelivery" (
    "id" UUID NOT NULL,
    "channelId" UUID NOT NULL,
    "type" TEXT NOT NULL,
    "fold" TEXT NOT NULL,
    "firstId" UUID NOT NULL,
    "latestId" UUID NOT NULL,
    "count" INTEGER NOT NULL,
    "digest" JSONB,
    "dueAt" TIMESTAMPTZ(3) NOT NULL,
    "attempts" INTEGER NOT NULL,
    "tryAt" TIMESTAMPTZ(3) NOT NULL,
    "sent" BOOLEAN NOT NULL,

    CONSTRAINT "AlertDelivery_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "Alert_level_id_idx" ON "Alert"("level", "id");

CREATE INDEX "Alert_rootId_id_idx" ON "Alert"("rootId", "id");

CREATE UNIQUE INDEX "AlertChannel_fingerprint_key" ON "AlertChannel"("fingerprint");

CREATE INDEX "AlertDelivery_channelId_fold_dueAt_idx" ON "AlertDelivery"("channelId", "fold", "dueAt");

CREATE INDEX "AlertDelivery_channelId_sent_tryAt_idx" ON "AlertDelivery"("channelId", "sent", "tryAt");
