import { selector } from "#cel/print";
import { quote } from "./english.ts";
import { isDollars, type Quantity, quantityAt, rangeOf, windowAt, within } from "./quantities.ts";
import { any, type Clause, notUnderstood, oneOf, opposite, QUOTED, type Reader, type Reading } from "./sentence.ts";
import { type Scope, type Sentence, type Test, test, unquote } from "./sentence.ts";
import { listed } from "./tool-phrases.ts";
import { type FieldType, Names } from "./vocabulary.ts";

interface Field {
  path: string;
  type: FieldType;
  /** As CEL reads it. */
  cel: string;
}

/** The one field, of those that pass, that the tools in scope have. `part` is the clause as it was written. */
function pick(part: string, scope: Scope, passes: (path: string, type: FieldType) => boolean, example: string): Field {
  const found = scope.tools.map(({ name, fields }) => ({
    name,
    own: Object.entries(fields).filter(([path, type]) => passes(path, type)),
  }));
  const fields = new Map(found.flatMap(({ own }) => own));
  const lacking = scope.named ? found.find(({ own }) => own.length === 0) : undefined;
  const [[path, type] = [], ...others] = fields;
  if (path === undefined || type === undefined || lacking !== undefined) {
    throw notUnderstood(part, `fits no parameter seen on ${lacking ? quote(lacking.name) : "these tools"}`, example);
  }
  if (others.length > 0)
    throw notUnderstood(
      part,
      `could be about ${listed([...fields.keys()])}`,
      example.replace(/\bamount\b|\bquery\b/, path),
    );
  return { path, type, cel: `params${path.split(".").map(selector).join("")}` };
}

const NUMBER_EXAMPLE = "block refunds with amount above 500";
const TEXT_EXAMPLE = 'block searches whose query contains "salary"';

/** The number that "above 500" is about: the amount, or else a named tool's only number that is not an id. */
function implied(part: string, scope: Scope): Field {
  const isAmount = (path: string, type: FieldType): boolean =>
    type === "number" && /(?:^|\.)amount(?:_?cents)?$/i.test(path);
  const hasAmount = scope.tools.some(({ fields }) =>
    Object.entries(fields).some(([path, type]) => isAmount(path, type)),
  );
  const isOther = (path: string, type: FieldType): boolean =>
    scope.named && type === "number" && !/(?:^|[._])id$|Id$/.test(path);
  return pick(part, scope, hasAmount ? isAmount : isOther, NUMBER_EXAMPLE);
}

/** Writes a bound in the field's own unit. A currency that the request names separately cannot be left unchecked. */
function writer(part: string, field: Field, quantity: Quantity, scope: Scope): (value: number) => string {
  if (
    !isDollars(quantity) &&
    scope.tools.some(({ fields }) => Object.keys(fields).some((path) => /currency$/i.test(path)))
  ) {
    throw notUnderstood(
      part,
      "names a currency, which is a parameter of its own",
      'block refunds above 500 if currency is "EUR"',
    );
  }
  return quantity.unit && /cents$/i.test(field.path) ? (value) => String(Math.round(value * 100)) : String;
}

function compare(part: string, field: Field, quantity: Quantity, scope: Scope): Test {
  const expression = field.type === "list" ? `${field.cel}.size()` : field.cel;
  return within(expression, quantity, field.cel, writer(part, field, quantity, scope));
}

function clause(kind: string, build: Clause["test"]): Clause {
  return { type: "clause", kind, test: build };
}

type Resolve = (part: string, scope: Scope, types: readonly FieldType[]) => Field;

/** Each run of words from here that names a field of some tool. Which field is settled once the tools are known. */
function fieldsAt(sentence: Sentence, at: number): { end: number; kind: string; resolve: Resolve }[] {
  return sentence.words(at).flatMap(({ phrase, end }) => {
    const name = phrase.replace(/^params\./, "");
    if (sentence.fields.findPath(name).length === 0) return [];
    const resolve: Resolve = (part, scope, types) => {
      const paths = new Names(scope.tools.flatMap(({ fields }) => Object.keys(fields))).findPath(name);
      const example = types.includes("number") ? NUMBER_EXAMPLE : TEXT_EXAMPLE;
      return pick(part, scope, (path, type) => paths.includes(path) && types.includes(type), example);
    };
    return [
      { end: sentence.match(" (?:parameter|field)", end)?.end ?? end, kind: `field ${name.toLowerCase()}`, resolve },
    ];
  });
}

/** "above 500", and "more than 1,000 recipients". */
const readQuantity: Reader = (sentence, at) => {
  const quantity = quantityAt(sentence, sentence.match("worth", at)?.end ?? at);
  if (quantity === undefined) return [];
  const part = sentence.text.slice(at, quantity.end);
  const bare = clause("field amount", (scope) => compare(part, implied(part, scope), quantity, scope));
  const counted = fieldsAt(sentence, quantity.end).map(({ end, kind, resolve }): Reading => {
    const whole = sentence.text.slice(at, end);
    return {
      end,
      meaning: clause(kind, (scope) => compare(whole, resolve(whole, scope, ["number", "list"]), quantity, scope)),
    };
  });
  return [{ end: quantity.end, meaning: { ...bare, range: rangeOf(quantity) } }, ...counted];
};

/** "totalling more than 1,000 per day". This action counts towards the total. */
const readTotal: Reader = (sentence, at) => {
  const lead = sentence.match("total(?:l?ing|s)?(?: is| of)?|(?:add(?:s|ing)?|sum(?:s|ming)?) up to", at);
  const quantity = lead && quantityAt(sentence, lead.end);
  const window = quantity && windowAt(sentence, quantity.end);
  if (quantity === undefined || window === undefined) return [];
  const part = sentence.text.slice(at, window.end);
  const build = (scope: Scope): Test => {
    const [tool, ...others] = scope.tools;
    if (!scope.named || tool === undefined || others.length > 0) {
      throw notUnderstood(part, "adds up one known tool", "block refunds totalling more than 1,000 per day");
    }
    const field = implied(part, scope);
    const total = `history.sum(${quote(tool.name)}, ${quote(field.path)}, ${window.duration}) + ${field.cel}`;
    return within(total, quantity, field.cel, writer(part, field, quantity, scope));
  };
  return [{ end: window.end, meaning: clause("total", build) }];
};

const NOT = "(?<not>is not|isn't|are not|!=|does not|doesn't|do not|don't|not)";
const METHODS = [
  ["contains", "contain(?:s|ing)?|includ(?:es?|ing)|mention(?:s|ing)?"],
  ["startsWith", "(?:starts?|starting|begins?|beginning) with"],
  ["endsWith", "(?:ends?|ending) (?:with|in)"],
] as const;

/** Words that are never a value unless they are in quotes. */
const RESERVED =
  "(?:an?|the|not|in|on|at|to|of|for|from|by|with|and|or|if|when|unless|above|over|below|under|more|less|true|false|set|missing|absent|present|empty|null|blocked|denied|allowed|forbidden|held|escalated|masked|redacted)\\b";

/** One value, or several joined by "or". After the first, only those in quotes or capitals are taken for values. */
function valuesAt(sentence: Sentence, at: number, bare: boolean): { end: number; values: string[] } | undefined {
  const values: string[] = [];
  let end = at;
  for (;;) {
    const lead = values.length === 0 ? " " : "(?:,|,? or) ";
    const match = sentence.match(
      `${lead}(?<value>${QUOTED}|(?!${RESERVED})[\\p{L}@/.][\\p{L}\\p{N}_@./\\-]*(?<!\\.))`,
      end,
    );
    const value = match?.groups["value"] ?? "";
    const isValue = value !== unquote(value) || (bare && (values.length === 0 || /^[A-Z]+$/.test(value)));
    if (match === undefined || !isValue) return values.length === 0 ? undefined : { end, values };
    values.push(unquote(value));
    end = match.end;
  }
}

function textTest(method: string, { cel, type }: Field, values: readonly string[]): Test {
  if (type !== "list") return any(values.map((value) => test(`${cel}.${method}(${quote(value)})`, cel)));
  return any(values.map((value) => test(`${quote(value)} in ${cel}`, cel)));
}

/** A field, then what is said of it. */
const readField: Reader = (sentence, at) => {
  const lead = sentence.match("(?:number|count) of|(?<without>without(?: an?| any)?|with no)|(?<with>with)", at);
  return fieldsAt(sentence, lead?.end ?? at).flatMap(({ end, kind, resolve }) => {
    const readings: Reading[] = [];
    const add = (to: number, not: unknown, types: FieldType[], build: (field: Field, scope: Scope) => Test): void => {
      const part = sentence.text.slice(at, to);
      const positive: Clause["test"] = (scope) => build(resolve(part, scope, types), scope);
      readings.push({
        end: to,
        meaning: { ...clause(kind, positive), negated: Boolean(not) !== Boolean(lead?.groups["without"]) },
        rank: -0.5,
      });
    };
    const present = ({ cel, type }: Field): Test =>
      type === "boolean" ? oneOf(cel, ["true"], true) : test(`has(${cel})`);
    const everyType: FieldType[] = ["number", "string", "boolean", "list", "object"];
    if (lead?.groups["with"] ?? lead?.groups["without"]) add(end, false, everyType, present);
    const verb = sentence.match(` ?(?:${NOT}|is set to|set to|is one of|is|are|of|equals|equal to|==?)`, end);
    const not = verb?.groups["not"];
    const from = verb?.end ?? end;
    const quantity = quantityAt(sentence, from, verb !== undefined);
    const part = sentence.text.slice(at, quantity?.end);
    if (quantity) add(quantity.end, not, ["number", "list"], (field, scope) => compare(part, field, quantity, scope));
    const state = sentence.match(
      " (?:(?<missing>missing|absent)|(?<off>false|disabled)|(?<on>true|enabled)|present|set|given)",
      from,
    );
    const { missing, off, on } = state?.groups ?? {};
    if (state && missing) add(state.end, not, everyType, ({ cel }) => opposite(test(`has(${cel})`)));
    else if (state && (on ?? off)) add(state.end, not, ["boolean"], ({ cel }) => oneOf(cel, [String(!off)], true));
    else if (state) add(state.end, not, everyType, present);
    const equal = valuesAt(
      sentence,
      from,
      verb !== undefined && !/(?:of|do(?:es)?(?: not|n't))$/i.test(sentence.text.slice(end, from)),
    );
    if (equal) add(equal.end, not, ["string"], ({ cel }) => oneOf(cel, equal.values.map(quote), true));
    for (const [method, words] of METHODS) {
      const match = sentence.match(`(?: that| which)? (?:${words})`, from);
      // Without quotes, "contains a secret" is what the firewall finds.
      const found = match && valuesAt(sentence, match.end, method !== "contains");
      // "The recipients end with" does not say whether one of them does or all.
      const types: FieldType[] = method === "contains" ? ["string", "list"] : ["string"];
      if (found) add(found.end, not, types, (field) => textTest(method, field, found.values));
    }
    return readings;
  });
};

/** `containing "DROP"`, of a tool that has one text. */
const readText: Reader = (sentence, at) =>
  METHODS.flatMap(([method, words]) => {
    const match = sentence.match(words, at);
    const found = match && valuesAt(sentence, match.end, false);
    if (found === undefined) return [];
    const part = sentence.text.slice(at, found.end);
    const build = (scope: Scope): Test =>
      textTest(
        method,
        pick(part, scope, (_, type) => type === "string", TEXT_EXAMPLE),
        found.values,
      );
    return [{ end: found.end, meaning: clause("text", build) }];
  });

export const FIELD_PHRASES: readonly Reader[] = [readQuantity, readTotal, readField, readText];
