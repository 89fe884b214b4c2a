import { inspect } from "node:util";
import { InterlockError } from "#core/errors";
import type { ActionAgentInput, ActionInput, ToolInput } from "#proto/plain";
import { checkResult, clearAction, type ClearOptions } from "./clearance.ts";
import type { Interlock } from "./client.ts";

/** A value, or a function that works it out from the arguments of each call. */
type PerCall<Value, Params, Rest extends unknown[]> =
  Value | undefined | ((params: Params, ...rest: Rest) => Value | undefined);

export interface GuardOptions<Params = object, Rest extends unknown[] = []> extends Omit<
  ClearOptions,
  "signal" | "traceparent"
> {
  /** An agent's own key needs none. */
  agent?: string | ActionAgentInput | undefined;
  tool: string | ToolInput;
  /** Lets rules see what the same conversation has read and done. */
  sessionId?: PerCall<string, Params, Rest>;
  cwd?: PerCall<string, Params, Rest>;
  estimatedUsd?: PerCall<number, Params, Rest>;
  /** Ends the wait for a person and withdraws the approval. */
  signal?: PerCall<AbortSignal, Params, Rest>;
  /** By default every result but `undefined` is sent back as a `tool_result`, and may be masked or withheld. */
  checkResult?: boolean | undefined;
}

export type Guarded<Params, Rest extends unknown[], Result> = (
  params: Params,
  ...rest: Rest
) => Promise<Awaited<Result>>;

/**
 * `clearAction`, then `run`, then `checkResult`. The first argument is the action's parameters; the others are passed
 * on and not judged. What `run` throws is checked as a result too, since frameworks show its message to the model.
 */
export function guard<Params extends object | void, Rest extends unknown[], Result>(
  interlock: Interlock,
  options: GuardOptions<Params, Rest>,
  run: (params: Params, ...rest: Rest) => Result,
): Guarded<Params, Rest, Result> {
  const { onHold, timeoutMs, retries } = options;
  return async (given, ...rest): Promise<Awaited<Result>> => {
    const action = { ...actionFor(options, given, rest), params: snapshot(given) };
    const clearing = { onHold, timeoutMs, retries, signal: forCall(options.signal, given, rest) };

    const { params } = await clearAction(interlock, action, clearing);
    if (options.checkResult === false) return await run(params as Params, ...rest);
    const check = <Content>(content: Content): Promise<Content> =>
      checkResult(interlock, { ...action, params }, content, clearing);

    let result: Awaited<Result>;
    try {
      result = await run(params as Params, ...rest);
    } catch (error) {
      // A refusal from a guard further in is our own text.
      if (error instanceof InterlockError) throw error;
      const message = error instanceof Error ? error.message : inspect(error);
      const checked = await check(message);
      throw checked === message ? error : new Error(checked);
    }
    return result === undefined ? result : check(result);
  };
}

/** One call's action, but for its parameters. */
export function actionFor<Params, Rest extends unknown[]>(
  { agent, tool, sessionId, cwd, estimatedUsd }: GuardOptions<Params, Rest>,
  params: Params,
  rest: Rest,
): ActionInput {
  const usd = forCall(estimatedUsd, params, rest);
  return {
    agent: typeof agent === "string" ? { name: agent } : agent,
    tool: typeof tool === "string" ? { name: tool } : tool,
    sessionId: forCall(sessionId, params, rest),
    cwd: forCall(cwd, params, rest),
    cost: usd === undefined ? undefined : { estimatedUsd: usd },
  };
}

function forCall<Value, Params, Rest extends unknown[]>(
  option: PerCall<Value, Params, Rest>,
  params: Params,
  rest: Rest,
): Value | undefined {
  return option instanceof Function ? option(params, ...rest) : option;
}

/** What runs is what was decided, even if the caller changes its object while the decision is on its way. */
function snapshot(params: object | void): object | undefined {
  try {
    return structuredClone(params) as object | undefined;
  } catch {
    // The native message would quote the value.
    throw new InterlockError("invalid", "params: must be data, with no function or proxy in it");
  }
}
