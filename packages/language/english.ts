export const DAYS: readonly string[] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** "a, b or c". */
export function series(items: readonly string[], conjunction: "and" | "or" | "nor"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

export function quote(text: string): string {
  return JSON.stringify(text);
}
