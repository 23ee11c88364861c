import { type ColumnType, wireType } from "./columns";

/** One way of writing rows. `sql` gets the number of its first parameter, and writes only if `head` has a row. */
export interface Write {
  id: number;
  columns: [name: string, type: ColumnType][];
  sql(firstParameter: number): string;
  /** A join's plan must not be kept: one made while the table was small would scan it for ever. */
  planEachTime: boolean;
}

/** How the ledger writes one of Prisma's models. */
export interface Table<Row, Changing extends keyof Row = never> {
  keyOf(row: Pick<Row, Changing>): string;
  insert: Write;
  upsert: Write;
  update: Write;
  /** Only for the types. */
  row?: Row;
}

let writes = 0;

function write(columns: Write["columns"], planEachTime: boolean, sql: (names: string, rows: string) => string): Write {
  const names = columns.map(([name]) => `"${name}"`).join(", ");
  const casts = columns.map(([name, type]) => `"${name}"::${type}`).join(", ");
  return {
    id: writes++,
    columns,
    planEachTime,
    sql(first) {
      const arrays = columns.map(([, type], index) => `$${first + index}::${wireType(type)}`).join(", ");
      return sql(names, `SELECT ${casts} FROM unnest(${arrays}) AS given(${names}) WHERE EXISTS (SELECT FROM head)`);
    },
  };
}

/** `columns` must name every field of the model, so a column that is added to the schema cannot be forgotten here. */
export function table<Row>(name: string, columns: Record<keyof Row, ColumnType>) {
  return <Key extends keyof Row & string, Changing extends keyof Row & string = never>(
    key: Key,
    changing: Changing[] = [],
  ): Table<Row, Key | Changing> => {
    const all = Object.entries<ColumnType>(columns);
    const changed = [key, ...changing].map((column): Write["columns"][number] => [column, columns[column]]);
    const assign = (from: string): string => changing.map((column) => `"${column}" = ${from}."${column}"`).join(", ");
    const insert = (names: string, rows: string): string => `INSERT INTO "${name}" (${names}) ${rows}`;
    return {
      keyOf: (row) => row[key] as string,
      insert: write(all, false, insert),
      upsert: write(
        all,
        false,
        (names, rows) => `${insert(names, rows)} ON CONFLICT ("${key}") DO UPDATE SET ${assign("excluded")}`,
      ),
      update: write(
        changed,
        true,
        (_, rows) => `UPDATE "${name}" t SET ${assign("u")} FROM (${rows}) u WHERE t."${key}" = u."${key}"`,
      ),
    };
  };
}
