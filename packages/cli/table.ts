import stringWidth from "string-width";
import { visible } from "./terminal.ts";

export type Cell = string | number | bigint | boolean | readonly string[] | undefined;

/** Each column's heading, and how to get its cell from a row. */
export type Columns<Row> = Record<string, (row: Row) => Cell>;

/** A longer cell is shown whole, but does not widen its column for every other row. */
const MAX_COLUMN_WIDTH = 60;

/** Rows under headings. Cells may hold anything that a user wrote. */
export function table<Row>(rows: readonly Row[], columns: Columns<Row>): string {
  const headings = Object.keys(columns).map((heading) => heading.toUpperCase());
  const cells = Object.values(columns);
  return align([headings, ...rows.map((row) => cells.map((cell) => textOf(cell(row)) || "-"))]);
}

/** One labelled value a line; empty ones are left out. Values may hold anything that a user wrote. */
export function details(values: Record<string, Cell>): string {
  const lines = Object.entries(values).map(([label, value]) => [`${visible(label)}:`, textOf(value)]);
  return align(lines.filter(([, text]) => text !== ""));
}

function textOf(cell: Cell): string {
  return visible(typeof cell === "object" ? cell.join(", ") : String(cell ?? ""));
}

function align(lines: string[][]): string {
  const widths: number[] = [];
  const measured = lines.map((line) =>
    line.map((text, column) => {
      const width = column === line.length - 1 ? 0 : stringWidth(text);
      widths[column] = Math.max(widths[column] ?? 0, Math.min(width, MAX_COLUMN_WIDTH));
      return { text, width };
    }),
  );
  return measured
    .map((line) => line.map(({ text, width }, column) => text + " ".repeat(Math.max(0, (widths[column] ?? 0) - width))))
    .map((line) => line.join("  "))
    .join("\n");
}
