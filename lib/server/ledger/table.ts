import { type ColumnType, wireType } from "./columns";

type Column = [name: string, type: ColumnType];

/** One way of writing rows. */
export interface Write {
  id: number;
  columns: Column[];
  /** Writes only if `head` has a row. The columns that are not `given` are null in every row. */
  sql(given: Column[], firstParameter: number): string;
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

const namesOf = (columns: Column[]): string => columns.map(([name]) => `"${name}"`).join(", ");

function write(columns: Column[], planEachTime: boolean, sql: (names: string, rows: string) => string): Write {
  return {
    id: writes++,
    columns,
    planEachTime,
    sql(given, first) {
      const values = columns.map(
        (column) => `${given.includes(column) ? `"${column[0]}"` : "NULL"}::${column[1]} AS "${column[0]}"`,
      );
      const arrays = given.map(([, type], index) => `$${first + index}::${wireType(type)}`);
      const rows = `SELECT ${values.join(", ")} FROM unnest(${arrays.join(", ")}) AS given(${namesOf(given)})`;
      return sql(namesOf(columns), `${rows} WHERE EXISTS (SELECT FROM head)`);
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
    const changed = [key, ...changing].map((column): Column => [column, columns[column]]);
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
