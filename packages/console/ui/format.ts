const WHOLE = new Intl.NumberFormat("en");
const DOLLARS = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const CENTS = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumSignificantDigits: 2 });
const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
] as const;

export function number(value: number | bigint): string {
  return WHOLE.format(value);
}

export function counted(value: number | bigint, noun: string, plural: string = `${noun}s`): string {
  return `${number(value)} ${Number(value) === 1 ? noun : plural}`;
}

/** A cost under a cent is not shown as nothing. */
export function dollars(value: number): string {
  return (value > 0 && value < 0.01 ? CENTS : DOLLARS).format(value);
}

/** In its largest whole unit. */
export function duration(seconds: number): string {
  const [unit, size] = UNITS.find(([, length]) => seconds >= length) ?? ["s", 1];
  return `${Math.floor(seconds / size)} ${unit}`;
}

/** `require_approval` as "Require approval". */
export function words(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** The items of a list that a person typed, one a line or between commas. */
export function items(text: string): string[] {
  return text
    .split(/[\n,;]/)
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

export function pathTo(section: string, id: string | bigint): string {
  return `/${section}/${encodeURIComponent(String(id))}`;
}
