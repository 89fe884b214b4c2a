import { isFromOutside } from "#arguments/arguments";
import { type Counter, type Known, Unjudged, type Variables } from "#core/variables";
import { isProtected } from "#detectors/classes";
import { containsMask } from "#detectors/mask";
import { findingsIn } from "#detectors/reader";
import { ActionVariable, FirewallVariable, type FoundValue, RISK_UNKNOWN, sessionVariable } from "#engine/variables";
import type { DecisionRecord } from "#journal/record";
import { parseJson } from "#json/parse";
import { isObject, type Json, type JsonObject } from "#json/value";

/** Stands for whatever the decision saw and the journal does not keep. */
export const NOT_KEPT: Unjudged = new Unjudged("a value was masked or erased in the journal");

const NO_ARGUMENTS = {
  commands: [NOT_KEPT],
  paths: [NOT_KEPT],
  named_paths: NOT_KEPT,
  written_paths: NOT_KEPT,
  hosts: [NOT_KEPT],
  recipients: NOT_KEPT,
  outbound: NOT_KEPT,
  sends_data: NOT_KEPT,
  lookup: NOT_KEPT,
};

/** A recorded decision, with its stored parameters unless they were erased. */
export class Recorded implements Variables {
  readonly record: DecisionRecord;
  readonly agent: Variables["agent"];
  readonly tool: Variables["tool"];
  readonly history: (counter: Counter) => Known<number>;
  readonly #text: string | undefined;
  #stored: JsonObject | undefined;
  #params: unknown;
  #action: Variables["action"] | undefined;
  #firewall: Variables["firewall"] | undefined;

  /** `countEarlier` answers the history questions that no rule asked at the time. */
  constructor(
    record: DecisionRecord,
    params: string | undefined,
    countEarlier: (counter: Counter, of: Recorded) => Known<number>,
  ) {
    const {
      name,
      team,
      owner,
      environment,
      risk_level,
      labels,
      risk = RISK_UNKNOWN,
      risk_score = RISK_UNKNOWN,
    } = record.agent;
    this.record = record;
    this.#text = params;
    this.agent = { name, team, owner, environment, risk_level, labels, risk, risk_score };
    this.tool = { name: record.tool.name, kind: record.tool.kind, server: record.tool.server };
    this.history = (counter) => {
      const seen = record.history?.[counter.key];
      return seen === undefined ? countEarlier(counter, this) : (seen ?? NOT_KEPT);
    };
  }

  // The rest is made only if a condition reads it: most records meet no rule that does.

  get now(): number {
    return Date.parse(this.record.at);
  }

  get cost(): Variables["cost"] {
    const { estimated_usd, spent_today_usd = 0, spent_month_usd = 0 } = this.record.cost ?? {};
    return { estimated_usd, spent_today_usd, spent_month_usd };
  }

  /** As stored, masks and all. */
  get storedParams(): JsonObject | undefined {
    return this.#text === undefined ? undefined : (this.#stored ??= parseJson(this.#text, "params") as JsonObject);
  }

  get params(): JsonObject {
    const wasMasked = Object.keys(this.record.found ?? {}).some(isProtected);
    this.#params ??=
      this.storedParams === undefined ? NOT_KEPT : wasMasked ? withoutMasks(this.storedParams) : this.storedParams;
    // Conditions take an Unjudged in the place of any value.
    return this.#params as JsonObject;
  }

  get action(): Variables["action"] {
    const { action_type: type, injection = 0 } = this.record;
    return (this.#action ??=
      this.#text === undefined
        ? ({ ...NO_ARGUMENTS, type, injection } as unknown as Variables["action"])
        : new ActionVariable(new StoredCall(this), injection));
  }

  get firewall(): Variables["firewall"] {
    const { found = {}, session, injection = 0 } = this.record;
    return (this.#firewall ??= new FirewallVariable(
      this.#foundValues(found),
      Object.keys(found),
      session?.injection ?? injection,
    ));
  }

  get session(): Variables["session"] {
    const { session, found = {}, action_type: type, cwd } = this.record;
    if (session !== undefined)
      return sessionVariable({ ...session, dataClasses: session.data_classes, moreTools: session.more_tools ?? false });
    const isResult = type === "tool_result";
    const params = isResult ? this.storedParams : {};
    return {
      data_classes: Object.keys(found),
      untrusted: params === undefined ? NOT_KEPT : isResult && isFromOutside({ type, tool: this.tool, params, cwd }),
      tools: isResult ? [] : [this.tool.name],
    };
  }

  /** Emails and phone numbers are stored in clear and found again. Of the other classes only the count is known. */
  #foundValues(found: Record<string, number>): FoundValue[] {
    const classes = Object.keys(found);
    const again = this.#text !== undefined && !classes.every(isProtected) ? findingsIn(this.#text) : [];
    return classes.flatMap((dataClass): FoundValue[] => {
      const values = isProtected(dataClass) ? [] : again.filter((each) => each.class === dataClass);
      const length = found[dataClass] ?? 0;
      return values.length === length ? values : Array.from({ length }, () => ({ class: dataClass, value: NOT_KEPT }));
    });
  }
}

/** A class, because an object literal with a getter outlives its use and would hold its record with it. */
class StoredCall {
  readonly type: DecisionRecord["action_type"];
  readonly tool: Variables["tool"];
  readonly cwd: string | undefined;
  readonly #of: Recorded;

  constructor(of: Recorded) {
    this.type = of.record.action_type;
    this.tool = of.tool;
    this.cwd = of.record.cwd;
    this.#of = of;
  }

  get params(): JsonObject {
    return this.#of.storedParams ?? {};
  }
}

function withoutMasks(value: Json): unknown {
  if (typeof value === "string") return containsMask(value) ? NOT_KEPT : value;
  if (Array.isArray(value)) return value.map(withoutMasks);
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutMasks(item)]))
    : value;
}
