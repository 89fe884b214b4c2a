import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Cursor } from "../api/queries.ts";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** In pixels. Columns without one share what is left. */
  width?: number;
  /** On a phone, `main` takes a line of its own and `extra` is left out. `end` is aligned as numbers are. */
  kind?: "main" | "extra" | "end";
}

interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  keyOf: (row: Row) => string;
  columns: readonly Column<Row>[];
}

/** A link of class `row-link` in a cell makes the whole row open it. */
export function Table<Row>({ label, rows, keyOf, columns }: TableProps<Row>): ReactNode {
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ title, width, kind }) => (
            <th key={title} scope="col" className={kind} style={{ width }}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ title, cell, kind }) => (
              <td key={title} className={kind} data-title={title}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface PagerProps<Row> {
  cursor: Cursor;
  page: { data: readonly Row[]; hasMore: boolean };
  keyOf: (row: Row) => string;
}

export function Pager<Row>({ cursor, page, keyOf }: PagerProps<Row>): ReactNode {
  const last = page.hasMore ? page.data.at(-1) : undefined;
  if (cursor.after === undefined && last === undefined) return null;
  return (
    <div className="pager">
      <button type="button" className="small" disabled={cursor.after === undefined} onClick={cursor.back}>
        <ChevronLeft /> Previous
      </button>
      <button type="button" className="small" disabled={!last} onClick={() => last && cursor.next(keyOf(last))}>
        Next <ChevronRight />
      </button>
    </div>
  );
}

/** One page of a list of the API, whose cursor is a row's key. */
export function PagedTable<Row>(
  props: PagerProps<Row> & Omit<TableProps<Row>, "rows"> & { empty: ReactNode },
): ReactNode {
  return (
    <div className="card">
      {props.page.data.length === 0 ? props.empty : <Table {...props} rows={props.page.data} />}
      <Pager {...props} />
    </div>
  );
}
