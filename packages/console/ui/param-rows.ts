import { endOfString, QUOTE } from "#json/tokens";

export interface ParamRow {
  /** As a condition would name it, less `params.`. */
  path: string;
  /** A string's content, or any other value's JSON. */
  value: string;
  isString: boolean;
}

const NUMBER = /-?\d[\d.eE+-]*/y;
const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** Every value of a JSON object, in the order sent. A number keeps its exact spelling, however long. */
export function paramRows(json: string): ParamRow[] {
  const rows: ParamRow[] = [];
  const visit = (value: unknown, path: string): void => {
    if (typeof value === "string") return void rows.push({ path, value: value.slice(1), isString: value[0] === "s" });
    const members = typeof value === "object" && value !== null ? Object.entries(value) : [];
    if (members.length === 0 && path !== "") rows.push({ path, value: JSON.stringify(value), isString: false });
    for (const [key, member] of members)
      visit(member, Array.isArray(value) ? `${path}[${key}]` : step(path, key.slice(1)));
  };
  visit(JSON.parse(tagged(json)), "");
  return rows;
}

/** A key with a dot in it is quoted, so that it cannot pass for a nested one. */
function step(path: string, key: string): string {
  if (!IDENTIFIER.test(key)) return `${path}[${JSON.stringify(key)}]`;
  return path === "" ? key : `${path}.${key}`;
}

/** Starts each string with `s` and turns each number into a string with `n`. Parsing then rounds and reorders nothing. */
function tagged(json: string): string {
  let text = "";
  for (let at = 0; at < json.length;) {
    NUMBER.lastIndex = at;
    if (json.charCodeAt(at) === QUOTE) {
      const end = endOfString(json, at) + 1;
      text += `"s${json.slice(at + 1, end)}`;
      at = end;
    } else if (NUMBER.test(json)) {
      text += `"n${json.slice(at, NUMBER.lastIndex)}"`;
      at = NUMBER.lastIndex;
    } else {
      text += json[at++];
    }
  }
  return text;
}
