import { ActionArguments } from "#arguments/arguments";
import { type Known, Unjudged, type Variables } from "#core/variables";
import type { ActionType } from "#core/vocabulary";
import { CARD, EMAIL, IBAN, isSecret, PHONE, SSN } from "#detectors/classes";
import type { Request } from "./request.ts";
import type { Session } from "./session.ts";

/** `action`, whose commands, paths and hosts are worked out only if a rule reads them. */
export class ActionVariable extends ActionArguments {
  readonly type: ActionType;
  readonly injection: number;

  constructor(action: Pick<Request, "type" | "tool" | "params" | "cwd">, injection: number) {
    super(action);
    this.type = action.type;
    this.injection = injection;
  }
}

export interface FoundValue {
  class: string;
  value: Known<string>;
}

/** `firewall`, whose lists are made only if a rule reads them, and then once. */
export class FirewallVariable {
  readonly classes: readonly string[];
  readonly injection: number;
  readonly #found: readonly FoundValue[];
  #lists: Map<string, Known<string>[]> | undefined;

  constructor(found: readonly FoundValue[], classes: readonly string[], injection: number) {
    this.#found = found;
    this.classes = classes;
    this.injection = injection;
  }

  get secrets(): Known<string>[] {
    return this.#list("secret");
  }

  get cards(): Known<string>[] {
    return this.#list(CARD);
  }

  get ibans(): Known<string>[] {
    return this.#list(IBAN);
  }

  get emails(): Known<string>[] {
    return this.#list(EMAIL);
  }

  get ssns(): Known<string>[] {
    return this.#list(SSN);
  }

  get phones(): Known<string>[] {
    return this.#list(PHONE);
  }

  #list(kind: string): Known<string>[] {
    this.#lists ??= new Map();
    let list = this.#lists.get(kind);
    if (list === undefined) {
      list = this.#found
        .filter((found) => (isSecret(found.class) ? "secret" : found.class) === kind)
        .map(({ value }) => value);
      this.#lists.set(kind, list);
    }
    return list;
  }
}

const MORE_TOOLS = new Unjudged("the session has used more tools than it can list");

export const RISK_UNKNOWN: Unjudged = new Unjudged("the agent's risk is not known right now");

export function sessionVariable(
  session: Pick<Session, "dataClasses" | "untrusted" | "tools" | "moreTools">,
): Variables["session"] {
  const { dataClasses, untrusted, tools, moreTools } = session;
  return { data_classes: dataClasses, untrusted, tools: moreTools ? [...tools, MORE_TOOLS] : tools };
}
