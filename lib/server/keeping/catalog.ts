import type pg from "pg";
import { Prisma } from "../database/generated/client";

export interface CatalogTable {
  name: string;
  key: string[];
  /** Without generated ones. */
  columns: { name: string; type: string }[];
}

const TABLES = `
  SELECT given.name,
    ARRAY(SELECT attname::text FROM pg_index, unnest(indkey) WITH ORDINALITY AS k(number, place), pg_attribute
          WHERE indrelid = id AND indisprimary AND attrelid = id AND attnum = number ORDER BY place) AS key,
    (SELECT json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) ORDER BY attname COLLATE "C")
     FROM pg_attribute WHERE attrelid = id AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns
  FROM unnest($1::text[]) AS given(name), to_regclass(quote_ident(name)) AS id WHERE id IS NOT NULL ORDER BY given.name COLLATE "C"`;

/** Every table of the schema, as the database has it. Another program's tables in the same database are left alone. */
export async function readCatalog(client: Pick<pg.Pool, "query">): Promise<CatalogTable[]> {
  return (await client.query<CatalogTable>(TABLES, [Object.values(Prisma.ModelName)])).rows;
}

export const columnsOfType = ({ columns }: CatalogTable, ...types: string[]): string[] =>
  columns.filter(({ type }) => types.includes(type)).map(({ name }) => name);
