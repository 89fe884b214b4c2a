import { compileCondition, type Condition } from "#cel/condition";
import { RuleIndex } from "#cel/rule-index";
import { LIMITS } from "#core/limits";
import { variables } from "#test/support/variables";

const meter = { remaining: 0 };
const NOTE = "The customer asked for the order to be sent again, since the first parcel never arrived. ".repeat(4);

function microseconds(runs: number, work: (run: number) => void): number {
  const start = performance.now();
  for (let run = 0; run < runs; run++) work(run);
  return ((performance.now() - start) * 1000) / runs;
}

function report(what: string, figure: number, unit: string, target: string = ""): void {
  console.log(`${what.padEnd(72)} ${figure.toFixed(2).padStart(9)} ${unit}${target && `   target: ${target}`}`);
}

/** Five rules for each tool, and one rule in a hundred a search over all tools. */
function rule(index: number): string {
  if (index % 100 === 99) return `params.note.contains("${(index * 2654435761).toString(36)}")`;
  const tests = [
    `params.amount > ${500 + index}`,
    `agent.team == "team${index % 7}"`,
    "params.recipients.size() > 1000",
    'params.currency in ["GBP", "JPY"]',
    'agent.environment == "production" && params.amount > 900',
  ];
  return `tool.name == "tool${Math.floor(index / 5)}" && ${tests[index % 5]}`;
}

for (const [count, target] of [
  [10_000, "51, a fifth of OPA's"],
  [1000, "6.1, a tenth of OPA's"],
  [100, "4.8, a tenth of OPA's"],
] as const) {
  const index = new RuleIndex<Condition>();
  const compiling = microseconds(count, (run) => {
    const condition = compileCondition(rule(run));
    index.add(condition, condition);
  });
  if (count === 10_000) report("compile and index 10,000 rules, cold", compiling * 10, "ms", "under 1,000");
  const actions = Array.from({ length: 512 }, (_, at) =>
    variables({
      tool: { name: `tool${(at * 31) % (count / 5)}` },
      agent: { team: `team${at % 7}`, environment: "production" },
      params: { amount: at * 3, currency: "EUR", recipients: ["a", "b"], note: `${NOTE}${at}` },
    }),
  );
  const decide = (run: number): void => {
    const action = actions[run % actions.length] ?? variables();
    for (const condition of index.candidates(action)) {
      meter.remaining = LIMITS.costPerRule;
      condition.evaluate(action, meter);
    }
  };
  microseconds(50_000, decide);
  report(`find and evaluate, ${count} rules`, microseconds(100_000, decide), "µs", target);
}

const large = variables({
  params: {
    note: NOTE,
    amount: 19.5,
    to: Array.from({ length: 3000 }, (_, at) => `user${at}@example.org`),
    text: "é Lorem ipsum ".repeat(280_000),
  },
});

function time(source: string, runs: number): number {
  const condition = compileCondition(source);
  return microseconds(runs, () => {
    meter.remaining = LIMITS.costPerRule;
    condition.evaluate(large, meter);
  });
}

for (const source of [
  "params.missing > 500",
  "params.amount * 2 > 30",
  'now.getHours("Europe/Paris") >= 22',
  'now > timestamp("2027-01-01T00:00:00Z")',
  'params.note.matches("(?i)drop\\\\s+table")',
  'params.note.lowerAscii().contains("refund")',
]) {
  report(source, time(source, 20_000), "µs");
}
const nested = "params.to.exists(a, params.to.exists(b, params.to.exists(c, a == b && b != c && a == c)))";
report("three nested exists over 3,000 recipients", time(nested, 1) / 1000, "ms", "under 50");
for (const source of [
  'params.text.matches("(?i)d\\\\w+p")',
  'params.text.lowerAscii().contains("x")',
  'params.text.split(" ").size() > 1',
]) {
  const milliseconds = time(source, 1) / 1000;
  report(`4 MB${meter.remaining < 0 ? ", stopped at the cost limit" : ""}: ${source}`, milliseconds, "ms");
}
