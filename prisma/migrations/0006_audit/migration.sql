ALTER TABLE "AuditBatch" ADD COLUMN "tag" TEXT NOT NULL DEFAULT '';
ALTER TABLE "Call" ADD COLUMN "clues" BYTEA;

CREATE TABLE "AuditCursor" (
    "name" TEXT NOT NULL,
    "length" BIGINT NOT NULL DEFAULT 0,
    "hash" TEXT NOT NULL DEFAULT '',
    "tag" TEXT NOT NULL DEFAULT '',
    "holder" TEXT,
    "heldUntil" TIMESTAMPTZ(3),
    "fault" TEXT,
    "at" TIMESTAMPTZ(3),

    CONSTRAINT "AuditCursor_pkey" PRIMARY KEY ("name")
);

CREATE FUNCTION haltline_refuse() RETURNS trigger LANGUAGE plpgsql
AS $$ BEGIN RAISE insufficient_privilege USING MESSAGE = 'The audit log only grows: this ' || TG_OP || ' is refused'; END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON "AuditBatch" EXECUTE FUNCTION haltline_refuse();
CREATE TRIGGER never_shorter BEFORE UPDATE ON "Chain" FOR EACH ROW WHEN (NEW.length <= OLD.length) EXECUTE FUNCTION haltline_refuse();
CREATE TRIGGER never_deleted BEFORE DELETE ON "Chain" FOR EACH ROW WHEN (OLD.length > 0) EXECUTE FUNCTION haltline_refuse();
CREATE TRIGGER never_emptied BEFORE TRUNCATE ON "Chain" EXECUTE FUNCTION haltline_refuse();

-- Otherwise a session could pass them by calling itself a replica.
ALTER TABLE "AuditBatch" ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE "Chain" ENABLE ALWAYS TRIGGER never_shorter, ENABLE ALWAYS TRIGGER never_deleted, ENABLE ALWAYS TRIGGER never_emptied;

-- A body's sealed secrets (lib/server/bodies.ts) go in the statement that ends the need for them.
CREATE FUNCTION haltline_unsealed(body bytea) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN CASE WHEN substr(body, 1, 1) = 's'
  THEN substr(body, 6 + (get_byte(body, 1) << 24 | (get_byte(body, 2) << 16) | (get_byte(body, 3) << 8) | get_byte(body, 4)))
  ELSE body END;

CREATE FUNCTION haltline_unseal_call() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN NEW.args = haltline_unsealed(NEW.args); RETURN NEW; END';
CREATE TRIGGER drop_seal BEFORE UPDATE ON "Call" FOR EACH ROW
WHEN (NEW."expiresAt" IS NULL AND substr(NEW.args, 1, 1) = 's') EXECUTE FUNCTION haltline_unseal_call();

CREATE FUNCTION haltline_unseal_task() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN NEW.attributes = haltline_unsealed(NEW.attributes); RETURN NEW; END';
CREATE TRIGGER drop_seal BEFORE UPDATE ON "Task" FOR EACH ROW
WHEN (NEW."endedAt" IS NOT NULL AND substr(NEW.attributes, 1, 1) = 's') EXECUTE FUNCTION haltline_unseal_task();
