import { INJECTED, RISK_LEVELS } from "#core/vocabulary";
import { CARD, EMAIL, IBAN, PHONE, SSN } from "#detectors/classes";
import { quote } from "./english.ts";
import { isDollars, quantityAt, within } from "./quantities.ts";
import { all, any, type Clause, notUnderstood, oneOf, phrase, QUOTED, type Reader, test, unquote } from "./sentence.ts";
import { listed } from "./tool-phrases.ts";
import type { Names } from "./vocabulary.ts";

function attribute(kind: string, values: string[], optional: boolean): Clause {
  return { type: "clause", kind, values, test: (_, names) => oneOf(`agent.${kind}`, names.map(quote), optional) };
}

/** "Emails to finance" and "deploys to production" say where an action goes, not whose agent takes it. */
const NOT_A_DESTINATION = "(?<!(?<!belong(?:s|ing)? )\\b(?:to|into) (?:the )?)";

function known(kind: "team" | "environment", namesOf: (sentence: Parameters<Reader>[0]) => Names): Reader {
  const word = kind === "team" ? "teams?" : "(?:environment|env)s?";
  return (sentence, at) => {
    const lead = sentence.match(`${NOT_A_DESTINATION}(?:(?:agent's )?${word}(?: is(?<not> not)?| =)? )?`, at);
    if (lead === undefined) return [];
    const negated = lead.groups["not"] !== undefined;
    const quoted = lead.end > at ? sentence.match(`(?<name>${QUOTED})`, lead.end) : undefined;
    if (quoted)
      return [
        { end: quoted.end, meaning: { ...attribute(kind, [unquote(quoted.groups["name"] ?? "")], true), negated } },
      ];
    return sentence.words(lead.end).flatMap(({ phrase: words, end }) => {
      const after = sentence.match(` (?:${word}|(?=agents?\\b))`, end);
      const names = namesOf(sentence);
      const whole = names.findWhole(words);
      const found = whole.length === 0 && (after || lead.end > at) ? names.find(words) : whole;
      const refuse = (): never => {
        throw notUnderstood(
          words,
          `could be ${listed(found)}`,
          `block actions of the ${kind} ${quote(found[0] ?? "")}`,
        );
      };
      const meaning = found.length > 1 ? refuse : { ...attribute(kind, found, true), negated };
      return found.length === 0 ? [] : [{ end: after?.end ?? end, meaning }];
    });
  };
}

const LEVEL = `(?:${RISK_LEVELS.join("|")})`;
const LEVELS = `(?<levels>${LEVEL}(?:-?(?:,|,? or|,? and) ${LEVEL})*)`;
const OR_MORE = "(?: or (?:(?<up>above|higher|more|worse)|(?<down>below|lower|less))(?! than| ?[\\d$]))?";

/** "High risk" takes in critical: nobody means to stop the one and let the other through. */
function risk({ levels = "", up, down, bound = "", not }: Record<string, string | undefined>): Clause {
  const said = RISK_LEVELS.flatMap((level, index) => (levels.toLowerCase().includes(level) ? [index] : []));
  const [least = 0, most = least] = [said[0], said.at(-1)];
  const includes = (index: number): boolean => {
    if (up || /least/i.test(bound)) return index >= least;
    if (down || /most/i.test(bound)) return index <= most;
    if (bound !== "") return /above/i.test(bound) ? index > most : index < least;
    return said.includes(index) || (index === 3 && most === 2);
  };
  return {
    ...attribute(
      "risk",
      RISK_LEVELS.filter((_, index) => includes(index)),
      false,
    ),
    negated: not !== undefined,
  };
}

const IS = "(?: (?:is|are|of|goes|gets|has gone))?";
const TODAY = "today|(?:in a|a|per|each|for the|this) day";
const MONTH = "(?:this|in a|a|per|each|for the) month";
const SPEND = "(?:spent|spends?|spending)";

/** A number that the words before it, and after it if `after` is given, say the meaning of. */
function measure(field: string, before: string, after: string = ""): Reader {
  const isMoney = field.startsWith("cost.");
  const write = (value: number): string => (Number.isInteger(value) && isMoney ? value.toFixed(1) : String(value));
  return (sentence, at) => {
    const lead = sentence.match(`(?:agent's )?(?:${before})${IS}`, at);
    const quantity = lead && quantityAt(sentence, lead.end);
    const rest = quantity && sentence.match(after && ` (?:${after})`, quantity.end);
    if (quantity === undefined || rest === undefined || !(isMoney ? isDollars(quantity) : !quantity.unit)) return [];
    const optional = field === "cost.estimated_usd" ? field : undefined;
    const meaning: Clause = { type: "clause", kind: field, test: () => within(field, quantity, optional, write) };
    return [{ end: rest.end, meaning, rank: field === "cost.estimated_usd" ? 0 : 1 }];
  };
}

/** What the firewall finds. `unsure` words mean it only after a word like "containing". */
const FINDINGS = [
  { list: "secrets", dataClass: "secret.*", words: "secrets?|credentials?|api keys?", unsure: "passwords?" },
  {
    list: "cards",
    dataClass: CARD,
    words: "(?:credit |payment )?card (?:numbers?|data|details)|(?:credit|payment) cards?",
    unsure: "cards?",
  },
  { list: "ibans", dataClass: IBAN, words: "ibans?|bank account numbers?" },
  { list: "emails", dataClass: EMAIL, words: "e-?mail address(?:es)?", unsure: "e-?mails?" },
  { list: "ssns", dataClass: SSN, words: "ssns?|social security numbers?" },
  { list: "phones", dataClass: PHONE, words: "(?:tele)?phone numbers?", unsure: "phones?" },
  { list: "classes", dataClass: "pii.*", words: "personal (?:data|information)|pii" },
];

const SURE = FINDINGS.map(({ words }) => words).join("|");
const ANY = `${SURE}|${FINDINGS.flatMap(({ unsure }) => unsure ?? []).join("|")}`;
const CONTAINING =
  "contain(?:s|ing)?|includ(?:es?|ing)|carr(?:y|ies|ying)|leak(?:s|ing)?|expos(?:es?|ing)|with|(?:firewall )?(?:finds|found|detects)";
const ARTICLE = "(?:(?:an?|any|all) )?";
const FOUND = "(?: (?:is|are) (?:found|detected|present))?";

function isFound(dataClass: string): ReturnType<typeof test> {
  const list = FINDINGS.find((finding) => finding.dataClass === dataClass)?.list;
  if (list === "classes") return test(`firewall.classes.exists(c, c.glob(${quote(dataClass)}))`);
  return test(`firewall.${list}.size() > 0`, undefined, `firewall.${list}.size() < 1`);
}

function findings({ both, names = "" }: Record<string, string | undefined>): Clause {
  const said = names.split(/,? (?:or|and) |, /i);
  const values = said.flatMap((name) =>
    FINDINGS.filter(({ words, unsure = words }) =>
      new RegExp(`^${ARTICLE}(?:${words}|${unsure})$`, "i").test(name),
    ).map(({ dataClass }) => dataClass),
  );
  return {
    type: "clause",
    kind: both ? "all findings" : "findings",
    values,
    test: (_, classes) => (both ? all : any)(classes.map(isFound)),
  };
}

function findingList(first: string): string {
  return `(?<both>both )?(?<names>${ARTICLE}(?:${first})(?:(?:,|,? or|,? and) ${ARTICLE}(?:${ANY}))*)${FOUND}`;
}

export const AGENT_PHRASES: readonly Reader[] = [
  known("team", (sentence) => sentence.teams),
  known("environment", (sentence) => sentence.environments),
  phrase(`agent (?:is |(?:is )?(?:named|called) )?(?<name>${QUOTED})`, ({ name = "" }) =>
    attribute("name", [unquote(name)], false),
  ),
  phrase(`agent (?:named|called) (?<name>[\\w.\\-]*\\w)`, ({ name = "" }) => attribute("name", [name], false)),
  phrase(`${LEVELS}[ \\-]risk(?! score)${OR_MORE}`, risk, 1),
  phrase(
    `(?:agent's )?risk(?: level)?(?: is| of)?(?<not> not)?(?: (?<bound>at least|at most|above(?! critical)|below(?! low)))? ${LEVELS}${OR_MORE}`,
    risk,
    1,
  ),
  measure("agent.risk_score", "risk score"),
  measure("firewall.injection", "(?:prompt[ \\-])?injection score"),
  measure("cost.spent_today_usd", SPEND, TODAY),
  measure("cost.spent_today_usd", `(?:daily|today's) (?:${SPEND}|costs?)|${SPEND} today`),
  measure("cost.spent_month_usd", SPEND, MONTH),
  measure("cost.spent_month_usd", `(?:monthly|this month's) (?:${SPEND}|costs?)|${SPEND} this month`),
  measure("cost.estimated_usd", "(?:estimated (?:to )?|would )?cost(?:s|ing)?"),
  phrase(findingList(SURE), findings),
  // "Sends secrets" is about every way out, and not the one tool that is called send.
  phrase(`send(?:s|ing)?(?: out)? ${findingList(SURE)}(?: out)?`, (groups) => {
    const found = findings(groups);
    return {
      ...found,
      kind: "sent findings",
      test: (scope, classes) => all([test("action.outbound"), found.test(scope, classes)]),
    };
  }),
  phrase(`(?:${CONTAINING}) ${findingList(ANY)}`, findings, 1),
  phrase(`(?<=(?:redact|mask) ${ARTICLE})${findingList(ANY)}`, findings, 1),
  phrase(
    `(?:(?:${CONTAINING}|show(?:s|ing)?|after) ${ARTICLE})?prompt[ \\-]injections?(?: attempts?)?${FOUND}`,
    () => ({
      type: "clause",
      kind: "injection",
      test: () => test(`firewall.injection >= ${INJECTED}`, undefined, `firewall.injection < ${INJECTED}`),
    }),
  ),
];
