import { InterlockError, toInterlockError } from "#core/errors";
import type { Approval, Decision } from "#proto/plain";

/** What stopped an action: a verdict, how its approval ended, or a result that could not be checked. */
export type Refusal = "block" | "quarantine" | "denied" | "expired" | "withdrawn" | "used" | "unchecked";

interface Refused extends ErrorOptions {
  refusal: Refusal;
  reason: string;
  ran: boolean;
  decision?: Decision;
  approval?: Approval;
}

/** Interlock said no, and trying again will not change that. The message is written to be shown to a model. */
export class RefusedError extends InterlockError {
  override readonly name: string = "RefusedError";
  readonly refusal: Refusal;
  readonly reason: string;
  /** True when the action has run and only its result is withheld. */
  readonly ran: boolean;
  /** The last decision, and its verdict. Undefined when the refusal is `unchecked`. */
  readonly decision: Decision | undefined;
  readonly verdict: Decision["verdict"] | undefined;
  /** The approval that was not granted, with its answers. */
  readonly approval: Approval | undefined;

  constructor({ refusal, reason, ran, decision, approval, ...options }: Refused) {
    super("forbidden", stoppedText(reason, ran), options);
    this.refusal = refusal;
    this.reason = reason;
    this.ran = ran;
    this.decision = decision;
    this.verdict = decision?.verdict;
    this.approval = approval;
  }
}

/** What to throw when checking a result failed. An error of ours becomes a refusal that says that the action ran. */
export function unchecked(cause: unknown): unknown {
  if (cause instanceof RefusedError || !(cause instanceof InterlockError)) return cause;
  return new RefusedError({
    refusal: "unchecked",
    reason: `it could not be checked (${cause.message})`,
    ran: true,
    cause,
  });
}

/** What a model is told of an action that was stopped, or that `ran` and had its result withheld. */
export function stoppedText(reason: string, ran: boolean): string {
  return `${ran ? "The action ran, but Interlock withheld its result" : "Interlock stopped this action"}: ${reason}`;
}

/** The same for anything thrown on the way to a decision. */
export function refusalText(error: unknown, ran: boolean): string {
  if (error instanceof RefusedError) return error.message;
  return stoppedText(`it could not be checked (${toInterlockError(error).message})`, ran);
}
