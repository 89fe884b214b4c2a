import { endOfMatch } from "./characters.ts";
import { type Finding, finding } from "./finding.ts";

const HEADER = /-{4,5} ?BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}/g;
const FOOTER = /-{4,5} ?END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}/y;
/** Between lines: white space, its escapes, and the marks of a quotation, a comment, a diff or joined literals. */
const BREAK = /(?:[\s>#"',]|\\{1,4}[nr]|[+*-](?=\s)|\\(?=\s)){0,200}/y;
const FIELD = /(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,200}/y;
const LINE = /[A-Za-z0-9+/=]+/y;
/** Less than this is an illustration. The smallest real key, Ed25519, has 64 characters. */
const SHORTEST_BODY = 32;

/** Adds each PEM, OpenSSH or PGP private key, from its header to its footer or to where it was cut off. */
export function privateKeysIn(text: string, out: Finding[]): void {
  if (!text.includes("PRIVATE KEY")) return;
  HEADER.lastIndex = 0;
  for (let header = HEADER.exec(text); header !== null; header = HEADER.exec(text)) {
    let end = HEADER.lastIndex;
    let body = 0;
    // Without a footer, short words after the last long line are prose.
    for (let index = end, shortLines = 0; shortLines < 4;) {
      index = endOfMatch(BREAK, text, index);
      const footerEnd = endOfMatch(FOOTER, text, index);
      if (footerEnd >= 0) {
        end = footerEnd;
        break;
      }
      const fieldEnd = endOfMatch(FIELD, text, index);
      const lineEnd = fieldEnd >= 0 ? fieldEnd : endOfMatch(LINE, text, index);
      if (lineEnd < 0) break;
      if (fieldEnd < 0 && lineEnd - index >= 16) {
        body += lineEnd - index;
        end = lineEnd;
      } else shortLines += fieldEnd < 0 ? 1 : 0.5;
      index = lineEnd;
    }
    if (body >= SHORTEST_BODY)
      out.push(finding("secret.private_key", header.index, end, text.slice(header.index, end)));
    HEADER.lastIndex = end;
  }
}
