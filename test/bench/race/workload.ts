import { isStricter, type Verdict } from "#core/vocabulary";

const AGENTS = 200;
const ACTIONS = 4096;
const TESTS_PER_TOOL = 5;

export interface BenchAction {
  agent: { name: string; team: string; environment: string };
  tool: { name: string };
  params: {
    order: string;
    amount: number;
    currency: string;
    items: number[];
    customer: { id: string; tier: string };
    note: string;
  };
}

/** One rule, with its test written for each contender and as a plain function that gives the expected verdicts. */
export interface BenchRule {
  /** Undefined for a rule over all tools. */
  tool: string | undefined;
  verdict: Verdict;
  /** Reads `agent` and `params`. */
  cel: string;
  rego: string;
  holds(action: BenchAction): boolean;
}

export interface Workload {
  rules: BenchRule[];
  actions: BenchAction[];
  expected: Verdict[];
}

const SENTENCES = [
  "The parcel arrived two days late and the box was crushed on one side.",
  "Customer says the charger stopped working after a week of normal use.",
  "Replacement was offered, but they would rather have the money back.",
  "Checked the warehouse log: the item left on the fourteenth with the evening van.",
  "Size runs small compared with last year's model, according to three reviews.",
  "Billing address differs from the delivery address, as on their earlier orders.",
  "A photo of the damage is attached to the ticket, taken on the day of delivery.",
  "They have been with us since spring and this is their first complaint.",
];

/** Five rules for each tool, and one rule in a hundred a search of the text over all tools. */
function ruleAt(index: number): BenchRule {
  if (index % 100 === 99) {
    const word = codeWord(index);
    const [cel, rego] = [`params.note.contains("${word}")`, `contains(input.params.note, "${word}")`];
    return { tool: undefined, verdict: "block", cel, rego, holds: ({ params }) => params.note.includes(word) };
  }
  const tool = `service${Math.floor(index / TESTS_PER_TOOL)}.update`;
  const same = (test: string): Pick<BenchRule, "tool" | "cel" | "rego"> => ({ tool, cel: test, rego: `input.${test}` });
  const [amount, team] = [980 + (index % 20), `team-${index % 40}`];
  switch (index % TESTS_PER_TOOL) {
    case 0:
      return {
        ...same(`params.amount > ${amount}`),
        verdict: "require_approval",
        holds: ({ params }) => params.amount > amount,
      };
    case 1:
      return { ...same(`agent.team == "${team}"`), verdict: "block", holds: ({ agent }) => agent.team === team };
    case 2:
      return {
        ...same('params.currency == "JPY"'),
        verdict: "block",
        holds: ({ params }) => params.currency === "JPY",
      };
    case 3:
      return {
        ...same('params.customer.tier == "minor"'),
        verdict: "redact",
        holds: ({ params }) => params.customer.tier === "minor",
      };
    default:
      return {
        ...same('agent.environment == "retired"'),
        verdict: "block",
        holds: ({ agent }) => agent.environment === "retired",
      };
  }
}

function codeWord(index: number): string {
  return `zq${(index * 2654435761).toString(26).replace(/\d/g, "x")}`;
}

/** 200 agents and about 400 bytes of parameters. About one action in ten is held, masked or blocked. */
export function workload(ruleCount: number): Workload {
  let seed = 2027;
  const below = (bound: number): number => (seed = (seed * 48271) % 2147483647) % bound;
  const rules = Array.from({ length: ruleCount }, (_, index) => ruleAt(index));
  const actions = Array.from({ length: ACTIONS }, (): BenchAction => {
    const agent = below(AGENTS);
    const note = Array.from({ length: 4 }, () => SENTENCES[below(SENTENCES.length)]).join(" ");
    return {
      agent: {
        name: `agent-${agent}`,
        team: `team-${agent % 40}`,
        environment: agent % 67 === 0 ? "retired" : "production",
      },
      tool: { name: `service${below(ruleCount / TESTS_PER_TOOL)}.update` },
      params: {
        order: `B-${below(1_000_000)}`,
        amount: below(100_000) / 100,
        currency: below(40) === 0 ? "JPY" : "EUR",
        items: [below(9000), below(9000)],
        customer: { id: `c${below(100_000)}`, tier: below(40) === 0 ? "minor" : "regular" },
        note: below(200) === 0 ? `${note} ${codeWord(99)}` : note,
      },
    };
  });
  const expected = actions.map((action) =>
    rules
      .filter((rule) => (rule.tool ?? action.tool.name) === action.tool.name && rule.holds(action))
      .reduce<Verdict>((strictest, { verdict }) => (isStricter(verdict, strictest) ? verdict : strictest), "allow"),
  );
  return { rules, actions, expected };
}

export function conditionOf({ tool, cel }: BenchRule): string {
  return tool === undefined ? cel : `tool.name == "${tool}" && ${cel}`;
}
