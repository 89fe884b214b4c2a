import { InterlockError } from "#core/errors";
import { type Activity, draw, type Load } from "./load.ts";

/** Each budget pays for this many actions, and twice as many are sent at once. */
export const AFFORDABLE = 4;
const PRICE_USD = 0.25;
const USES_AT_ONCE = 4;

export async function saveRules(load: Load): Promise<void> {
  for (const [name, condition, verdict] of [
    ["Nothing is dropped", 'tool.name == "drop"', "block"],
    ["Refunds need approval", 'tool.name == "refund"', "require_approval"],
    ["Risky agents wire nothing", 'tool.name == "wire" && agent.risk == "critical"', "block"],
  ] as const) {
    await load.http(({ api }) => api.createRule({ name, condition, verdict }));
  }
}

/** Half of these are sent only once, which shows what a caller without the SDK's retries is told. */
function plainActions(over: "nats" | "http"): Activity {
  return {
    everyMs: 20,
    run: async (load, actionId) => {
      const forbidden = draw(load.seed, `${actionId} tool`, 4) === 0;
      const action = {
        actionId,
        agent: { name: `worker-${draw(load.seed, `${actionId} agent`, 20)}` },
        tool: { name: forbidden ? "drop" : "search" },
        params: { query: actionId },
      };
      const once = draw(load.seed, `${actionId} once`, 2) === 0;
      await load.decide(action, [forbidden ? "block" : "allow"], { over, ...(once && { retries: 0 }) });
    },
  };
}

/** Unlike `Promise.all`, it leaves nothing running behind a failure. */
async function atOnce(count: number, send: (index: number) => Promise<unknown>): Promise<void> {
  const sent = Array.from({ length: count }, (_, index) => send(index));
  await Promise.allSettled(sent);
  await Promise.all(sent);
}

/** Between them they need every service, so service has resumed once each has succeeded again. */
export const ACTIVITIES: Readonly<Record<string, Activity>> = {
  nats: plainActions("nats"),
  http: plainActions("http"),

  risk: {
    everyMs: 200,
    run: async (load, actionId) => {
      const action = { actionId, agent: { name: actionId }, tool: { name: "wire" } };
      const { verdict, reason } = await load.decide(action, ["allow", "block"]);
      if (verdict === "block") throw new InterlockError("unavailable", `blocked: ${reason}`);
    },
  },

  budget: {
    everyMs: 400,
    run: async (load, name) => {
      const budget = { dailyUsd: AFFORDABLE * PRICE_USD };
      await load.http(({ api }, options) => api.putAgent({ name, budget }, options));
      const action = { agent: { name }, tool: { name: "buy" }, cost: { estimatedUsd: PRICE_USD } };
      await atOnce(2 * AFFORDABLE, (index) =>
        load.decide({ ...action, actionId: `${name}-${index}` }, ["allow", "block"]),
      );
    },
  },

  approval: {
    everyMs: 300,
    run: async (load, actionId) => {
      const action = { agent: { name: actionId }, tool: { name: "refund" }, params: { order: actionId } };
      const id = (await load.decide({ ...action, actionId }, ["require_approval"])).approval?.id ?? "";
      load.approvals.set(id, { approved: false });
      await load.http(({ api }, options) => api.answerApproval({ id, answer: "approve" }, options));
      load.approvals.set(id, { approved: true });
      await atOnce(USES_AT_ONCE, (index) =>
        load.decide({ ...action, approvalId: id, actionId: `${actionId}-${index}` }, ["allow", "block"]),
      );
    },
  },

  rule: {
    everyMs: 400,
    run: async (load, name) => {
      const rule = { name, condition: `tool.name == "${name}"`, verdict: "block" } as const;
      await load.http(({ api }, options) => api.createRule(rule, options));
      await atOnce(USES_AT_ONCE, (index) =>
        load.decide({ actionId: `${name}-${index}`, agent: { name: "prober" }, tool: { name } }, ["block"]),
      );
    },
  },

  quarantine: {
    everyMs: 400,
    run: async (load, name) => {
      const action = { agent: { name }, tool: { name: "search" } };
      // A replica now has the agent in its cache, as active.
      await load.decide({ ...action, actionId: name }, ["allow"]);
      await load.http(({ api }, options) => api.quarantineAgent({ name, reason: "Suspected" }, options));
      load.quarantined.push(name);
      await atOnce(USES_AT_ONCE, (index) => load.decide({ ...action, actionId: `${name}-${index}` }, ["quarantine"]));
    },
  },
};
