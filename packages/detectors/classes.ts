import { CONTEXTUAL_KINDS, SECRET_FORMATS } from "./secret-formats.ts";

export const EMAIL = "pii.email";
export const PHONE = "pii.phone";
export const SSN = "pii.ssn";
export const CARD = "pii.credit_card";
export const IBAN = "pii.iban";

const SECRET_KINDS = new Set([...SECRET_FORMATS.map(({ kind }) => kind), ...CONTEXTUAL_KINDS]);

/** Every class that a finding can have. */
export const DATA_CLASSES: readonly string[] = [
  EMAIL,
  PHONE,
  SSN,
  CARD,
  IBAN,
  ...[...SECRET_KINDS].sort().map((kind) => `secret.${kind}`),
];

export function isSecret(dataClass: string): boolean {
  return dataClass.startsWith("secret.");
}

/** Whether values of this class must never be stored, published or logged in clear. */
export function isProtected(dataClass: string): boolean {
  return dataClass === CARD || dataClass === SSN || dataClass === IBAN || isSecret(dataClass);
}
