import { maskForStorage } from "#detectors/mask";
import { findingsIn } from "#detectors/reader";

/** A caller's text as it may be stored, published or logged: with secrets, cards, SSNs and IBANs masked. */
export function storedText(text: string): string {
  const findings = findingsIn(text);
  return findings.length === 0 ? text : maskForStorage(text, findings);
}

/** The same for every key and value of a JSON structure, where a key's name is evidence about its value. */
export function storedJson<Value extends object>(value: Value): Value {
  const text = JSON.stringify(value);
  const stored = storedText(text);
  return stored === text ? value : (JSON.parse(stored) as Value);
}

const MAX_CLEAN_LABELS = 10_000;
const cleanLabels = new Set<string>();

/** `storedText` for the short texts that come again with every action, which need scanning only once. */
export function storedLabel(label: string): string {
  if (cleanLabels.has(label)) return label;
  const stored = storedText(label);
  if (cleanLabels.size >= MAX_CLEAN_LABELS) cleanLabels.clear();
  if (stored === label) cleanLabels.add(label);
  return stored;
}
