import { fromPlain } from "#api/plain";
import { writeBinary } from "#api/write-binary";
import { Requester } from "#bus/requester";
import { clientInbox, publicSubject } from "#bus/subjects";
import { decodeReply } from "#bus/wire";
import { keyId } from "#core/keys";
import { ActionSchema, type Decision, DecisionSchema } from "#proto/decision";
import { connect } from "#sdk/index";
import type { Client } from "#test/support/client";
import type { OwnInterlock } from "#test/support/interlock";
import { type Contender, poster } from "./load.ts";
import { type BenchAction, type BenchRule, conditionOf } from "./workload.ts";

const SAVES_AT_ONCE = 4;

export interface Ours {
  admin: Client;
  nats: Contender;
  /** One NATS message for each action, as a platform without the SDK sends them. */
  plain: Contender;
  http: Contender;
  close(): Promise<void>;
}

export async function saveRules(
  admin: Client,
  rules: readonly BenchRule[],
  atOnce: number = SAVES_AT_ONCE,
): Promise<void> {
  const left = [...rules];
  const saver = async (): Promise<void> => {
    for (let rule = left.pop(); rule !== undefined; rule = left.pop()) {
      const { status, text } = await admin.post("/v1/rules", {
        name: `Rule ${left.length}`,
        condition: conditionOf(rule),
        verdict: rule.verdict,
      });
      if (status !== 201) throw new Error(text);
    }
  };
  await Promise.all(Array.from({ length: atOnce }, saver));
}

/** A new organisation with these rules, and a platform's key on NATS (through the SDK) and on HTTP. */
export async function organisationWith(interlock: OwnInterlock, rules: readonly BenchRule[]): Promise<Ours> {
  const admin = await interlock.newOrg();
  await saveRules(admin, rules);
  const platform = await admin.newKey({ role: "platform" });
  const { key } = platform;
  const sdk = await connect({ nats: admin.natsUrl, org: admin.org, key });
  const connection = await platform.nats();
  const requester = new Requester(connection, clientInbox(admin.org, keyId(key) ?? ""));
  const alone = async (action: BenchAction): Promise<Decision> => {
    const body = writeBinary(ActionSchema, fromPlain(ActionSchema, action));
    const reply = await requester.request(publicSubject(admin.org, "decide"), body, { timeoutMs: 10_000 });
    return decodeReply(DecisionSchema, reply, "the decision service");
  };
  const post = poster(admin.url, "/v1/decisions", { authorization: `Bearer ${key}` });
  return {
    admin,
    nats: { decides: async (action, expected) => (await sdk.decide(action)).verdict === expected },
    plain: { decides: async (action, expected) => (await alone(action)).verdict === expected },
    http: { decides: async (action, expected) => (await post<{ verdict: string }>(action)).verdict === expected },
    close: () => sdk.close().then(() => connection.close()),
  };
}
