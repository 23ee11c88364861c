import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkWith, lines } from "@/test/checks/judge";

const READS = lines`
  SELECT 1; SELECT 2;
  (SELECT a FROM t) UNION ALL (SELECT a FROM u) ORDER BY 1 LIMIT 5
  SELECT a FROM t EXCEPT SELECT a FROM u
  /* DELETE */ SELECT 'it''s; DROP TABLE t' -- ; DELETE FROM t
  SELECT t.update, t.delete, created, inserted FROM t
  SELECT count(DISTINCT a), COALESCE(max(b), 0), replace(c, 'a', 'b'), CAST(d AS DECIMAL(10, 2)) FROM t
  SELECT row_number() OVER (PARTITION BY (a) ORDER BY b ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM t
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5), m(j) AS (SELECT 2) SELECT * FROM n, m
  SELECT CASE WHEN (a > .5) THEN (1) ELSE -(2) END FROM t JOIN u USING (id) WHERE a IN (1, 2) AND NOT EXISTS (SELECT 1)
  SELECT t.*, a ->> '$.b', 名前 FROM t WHERE b IS NOT NULL AND c NOT LIKE 'a%'
  EXPLAIN SELECT * FROM t`;

const WRITES = lines`
  INSERT INTO t VALUES (1)
  UPDATE t SET a = 1
  DELETE FROM t
  WITH a AS (SELECT 1) DELETE FROM t
  WITH a AS (SELECT 1) UPDATE t SET b = 1
  SELECT 1;/**/DROP TABLE t
  SELECT 1 -- a⏎; DELETE FROM t
  TRUNCATE t
  CREATE TABLE t AS SELECT 1
  ALTER TABLE t ADD a int
  GRANT ALL ON t TO a
  SET a = 1
  CALL purge()
  VACUUM
  ANALYZE t
  COMMIT; SELECT 1
  EXPLAIN ANALYZE UPDATE t SET a = 1
  SELECT a INTO b FROM t
  SELECT * FROM t FOR UPDATE
  SELECT * FROM (SELECT * FROM t FOR SHARE) a
  SELECT purge /* */ ()
  SELECT app.lower(a) FROM t
  SELECT * FROM purge()
  SELECT a FROM t WHERE b IN (SELECT lower(purge(c)) AS d FROM u) ORDER BY 1
  SELECT a FROM t ORDER BY purge(a)
  SELECT 'unclosed
  SELECT (1
  SELECT 1 /* unclosed
  SELECT * FROM
  SELECT a, FROM t
  SELECT * FORM t
  SELECT * FROM t WHERE
  SELECT 1 DROP TABLE t
  -- nothing
  \! rm x`;

const DIALECTS = {
  postgres: {
    reads: lines`
      VALUES (1), (2)
      TABLE t
      SHOW search_path
      EXPLAIN (ANALYZE, FORMAT JSON) SELECT 1
      SELECT $a$'; DELETE FROM t; $a$, E'\'; DELETE FROM t', "delete" FROM t WHERE a = $1
      SELECT /* a /* nested */ ; DELETE FROM t */ 1
      SELECT extract(year FROM now() AT TIME ZONE 'UTC'), trim(a), substring(a FROM 1), a SIMILAR TO 'b', a LIKE 'b' ESCAPE '!' FROM t
      SELECT pg_catalog.lower(a), date(b), pg_size_pretty(pg_total_relation_size('t')), current_date, (c).d, t.lo_revenue FROM t
      SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a), count(*) FILTER (WHERE b) FROM generate_series(1, 3) a GROUP BY ROLLUP (a)`,
    writes: lines`
      SELECT '\'; DELETE FROM t; --'
      SELECT 1 INTO TEMP a UNION SELECT 2
      SELECT 1 UNION (SELECT a FROM t FOR KEY SHARE)
      WITH a AS (INSERT INTO t VALUES (1) RETURNING *) SELECT 1
      MERGE INTO t USING u ON true WHEN MATCHED THEN DELETE
      COPY (SELECT 1) TO PROGRAM 'rm x'
      DO $$ BEGIN END $$
      EXPLAIN CREATE TABLE a AS SELECT 1
      DECLARE a CURSOR FOR SELECT 1
      LOCK t
      NOTIFY a
      SELECT nextval('a')
      SELECT pg_sleep(9)
      SELECT pg_catalog.pg_read_file('/etc/passwd')
      SELECT set_config('a', 'b', false)
      SELECT query_to_xml('DELETE FROM t', true, true, '')
      SELECT "LOWER"(a) FROM t
      SELECT (9).pg_sleep
      SELECT a.pg_terminate_backend FROM generate_series(1, 9) a
      SELECT 1 OPERATOR(app.+) 2`,
  },
  mysql: {
    reads: lines`
      SHOW TABLES
      SHOW CHARACTER SET
      SHOW CREATE TABLE t
      SHOW FULL COLUMNS FROM t
      DESCRIBE shop.´order´
      EXPLAIN FORMAT=JSON SELECT 1
      SELECT ´delete´, "a; DROP TABLE t", 'it\'s', 'Bo\'s' FROM t # ; DELETE FROM t
      SELECT 'it\'s'
      SELECT 5--1, @@version, insert(a, 1, 2, 'b'), if(a, 1, 2), convert(a, CHAR(5)) FROM t USE INDEX (i) WHERE b = ?
      SELECT /*+ MAX_EXECUTION_TIME(1000) */ group_concat(a ORDER BY b SEPARATOR ',') FROM t WHERE MATCH (a) AGAINST ('b')
      SELECT date_sub(now(), INTERVAL (1) DAY) FROM (SELECT 1) AS t(a)`,
    writes: lines`
      SELECT 1 /*! INTO OUTFILE 'a' */
      SELECT 1 /*!50000 ; DELETE FROM t */
      SELECT 1 /*M! ; DELETE FROM t */
      SELECT /*+ SET_VAR(sql_mode=ANSI) */ 1
      SELECT 1--1; DELETE FROM t
      SELECT /* /* */ 1; DELETE FROM t -- */
      SELECT a FROM t INTO OUTFILE 'a'
      SELECT 1.0INTO DUMPFILE 'a'
      SELECT 1e0INTO @a
      SELECT @a := 1
      SELECT 'a\''; DELETE FROM t; -- '
      SELECT 'a\'; DELETE FROM t; -- '
      SELECT "a\"; DELETE FROM t; -- "
      SELECT 'a\', \N, sleep(9) -- '
      SELECT * FROM t LOCK IN SHARE MODE
      SELECT sleep(9)
      SELECT ´sleep´(9)
      SELECT load_file('/etc/passwd')
      SELECT get_lock('a', 9)
      SELECT 1abs(1)
      SELECT NEXT VALUE FOR s
      SHOW TABLES WHERE sleep(9)
      DESC DELETE FROM t
      DESC SELECT sleep(9)
      REPLACE t VALUES (1)
      LOAD DATA INFILE 'a' INTO TABLE t
      HANDLER t OPEN
      USE other`,
  },
  sqlite: {
    reads: lines`
      PRAGMA table_info(t)
      PRAGMA main.index_list('t');
      PRAGMA user_version
      EXPLAIN QUERY PLAN SELECT 1
      VALUES (1), (2)
      SELECT [delete], "drop", ´update´, replace, 'a\' FROM t WHERE a = :a AND b = ?1 AND c IS NOT DISTINCT FROM $c
      SELECT sum(a) FILTER (WHERE b), strftime('%Y', c), datetime('now') FROM pragma_table_info('t'), json_each(d)
      WITH a(b) AS NOT MATERIALIZED (SELECT 1) SELECT * FROM a`,
    writes: lines`
      PRAGMA writable_schema = ON
      PRAGMA user_version(5)
      PRAGMA journal_mode = off
      PRAGMA wal_checkpoint
      EXPLAIN PRAGMA foreign_keys = off
      SELECT * FROM pragma_optimize
      ATTACH 'a' AS b
      SELECT load_extension('a')
      SELECT CAST(load_extension('a') AS materialized(1))
      SELECT "writefile"('a', 'b')
      SELECT 'a\'; DELETE FROM t; --'
      SELECT [']; DELETE FROM t; --']
      SELECT $a('); DELETE FROM t; --')
      SELECT 1 # ; DELETE FROM t
      WITH a AS (SELECT 1) REPLACE INTO t SELECT * FROM a
      SELECT a FROM⏎go⏎.shell rm`,
  },
};

describe.each(Object.entries(DIALECTS))("%s", async (dialect, { reads, writes }) => {
  const flaw = await checkWith({ kind: "sql", dialect });

  test.each([...READS, ...reads])("allows %j", (sql) => expect(flaw(sql)).toBeUndefined());
  test.each([...WRITES, ...writes, "", "SELECT 1\0; DELETE FROM t"])("refuses %j", (sql) =>
    expect(flaw(sql)).toBeDefined(),
  );

  test("allows just the listed kinds of change", async () => {
    const flaw = await checkWith({ kind: "sql", dialect, allow: ["insert"] });
    const upsert = dialect === "mysql" ? "ON DUPLICATE KEY UPDATE a = 1" : "ON CONFLICT (a) DO UPDATE SET a = 1";
    expect(flaw("INSERT INTO shop.t (a, b) VALUES (1, lower('A')), (2, 'b')")).toBeUndefined();
    expect(flaw(`INSERT INTO t (a) VALUES (1) ${upsert}`)).toMatch("updates rows");
    expect(flaw("INSERT INTO t SELECT * FROM secrets")).toMatch("reads rows");
    expect(flaw("INSERT INTO t VALUES (purge())")).toMatch("purge()");
    expect(flaw("DELETE FROM t")).toMatch("deletes rows");
    if (dialect !== "postgres") expect(flaw("REPLACE INTO t (a) VALUES (1)")).toMatch("deletes rows");
    if (dialect === "sqlite") expect(flaw("INSERT OR REPLACE INTO t (a) VALUES (1)")).toMatch("deletes rows");
  });

  test("allows transactions, locks and functions that the policy names", async () => {
    const flaw = await checkWith({
      kind: "sql",
      dialect,
      allow: ["select", "update", "transaction"],
      functions: ["app.Total"],
    });
    expect(flaw("BEGIN; SELECT app.total(a) FROM t FOR UPDATE; UPDATE t SET a = 1; COMMIT")).toBeUndefined();
    expect(flaw("SELECT total_of(1)")).toBeDefined();
    expect(flaw("SELECT other.total(1)")).toBeDefined();
  });

  test("refuses huge and deeply nested statements, and works afterwards", () => {
    expect(flaw(`SELECT ${"(".repeat(40_000)}1${")".repeat(40_000)}`)).toBeDefined();
    expect(flaw(`SELECT '${"a".repeat(100_000)}'`)).toMatch("too large");
    expect(flaw(`SELECT '${"a".repeat(99_000)}'`)).toBeUndefined();
    expect(flaw(`SELECT ${"/*".repeat(40_000)}`)).toBeDefined();
    expect(flaw(`SELECT 1 WHERE a IN (${"1,".repeat(20_000)}1)`)).toBeUndefined();
  });

  test("a write after any statement is refused, and one in a literal is text", () => {
    const seeded = { seed: 3, numRuns: 300 };
    const any = fc.constantFrom(...READS, ...reads, ...WRITES, ...writes);
    fc.assert(
      fc.property(any, (sql) => flaw(`${sql}\n; DELETE FROM t`) !== undefined),
      seeded,
    );
    const literal = fc.string().map((text) => `'${text.replaceAll("\\", "").replaceAll("'", "''")}; DELETE FROM t'`);
    fc.assert(
      fc.property(literal, (text) => flaw(`SELECT ${text}`) === undefined),
      seeded,
    );
  });
});
