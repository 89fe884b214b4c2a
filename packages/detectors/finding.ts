/** What masking needs to know of a finding. */
export interface Maskable {
  class: string;
  /** The span to replace, in UTF-16 units of the text that was scanned. */
  from: number;
  to: number;
  /** The value once decoded. Cards, SSNs and IBANs come without separators, IBANs in upper case. */
  value: string;
  /** For a JSON number, the quote that turns its mask into a string, escaped for its depth. Otherwise empty. */
  quote: string;
  /** Whether it lies in an object's key, whose mask must differ from its neighbours'. */
  inKey: boolean;
}

export interface Finding extends Maskable {
  /** A JSON pointer, with sensitive keys masked. Empty for text. */
  path: string;
  /** The span within the decoded string that `path` names, in UTF-16 units. */
  start: number;
  end: number;
}

export interface Scan {
  /** In the order of the text. Two can overlap, such as a card that is the name in an email address. */
  findings: Finding[];
  injection: number;
}

export function finding(dataClass: string, start: number, end: number, value: string): Finding {
  return { class: dataClass, path: "", start, end, from: start, to: end, value, quote: "", inKey: false };
}

/** Moves a finding from a decoded text to the place in the outer text that it came from. */
export function relocate(found: Finding, start: number, end: number): void {
  found.start = found.from = start;
  found.end = found.to = end;
}
