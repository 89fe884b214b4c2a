/** How each error code shows at the edges. NATS error headers carry the HTTP status too. */
export const ERROR_CODES = {
  invalid: { status: 400, exit: 2, retryable: false },
  unauthenticated: { status: 401, exit: 2, retryable: false },
  forbidden: { status: 403, exit: 2, retryable: false },
  not_found: { status: 404, exit: 2, retryable: false },
  conflict: { status: 409, exit: 1, retryable: false },
  too_large: { status: 413, exit: 2, retryable: false },
  not_understood: { status: 422, exit: 1, retryable: false },
  overloaded: { status: 429, exit: 3, retryable: true },
  internal: { status: 500, exit: 3, retryable: false },
  unavailable: { status: 503, exit: 3, retryable: true },
} as const;

export type ErrorCode = keyof typeof ERROR_CODES;

/** One mistake in something that a person wrote. Lines and columns count from 1. */
export interface Problem {
  message: string;
  line?: number;
  column?: number;
  hint?: string;
}

/** The one error type. Its message may name fields, types, limits and sizes, but never a caller's values. */
export class InterlockError extends Error {
  override readonly name: string = "InterlockError";
  readonly code: ErrorCode;
  readonly problems: readonly Problem[];

  constructor(code: ErrorCode, message: string, options: ErrorOptions & { problems?: readonly Problem[] } = {}) {
    // In a flood, stacks would make refusing an action cost about as much as deciding it.
    const frames = Error.stackTraceLimit;
    if (code === "overloaded") Error.stackTraceLimit = 0;
    super(message, options);
    Error.stackTraceLimit = frames;
    this.code = code;
    this.problems = options.problems ?? [];
  }

  get retryable(): boolean {
    return ERROR_CODES[this.code].retryable;
  }
}

export function isErrorCode(code: string): code is ErrorCode {
  return Object.hasOwn(ERROR_CODES, code);
}

/** Anything unexpected becomes `internal`. Its own message stays in `cause`, because it could quote a value. */
export function toInterlockError(error: unknown): InterlockError {
  if (error instanceof InterlockError) return error;
  return new InterlockError("internal", "Interlock met an unexpected error; see its log", { cause: error });
}

export function tooLarge(what: string, size: number, limit: number, unit: string = "bytes"): InterlockError {
  return new InterlockError("too_large", `${what}: ${size} ${unit} is over the limit of ${limit}`);
}

export function formatProblem({ message, line, column, hint }: Problem): string {
  const position = line === undefined ? "" : `${line}:${column ?? 1}: `;
  return `${position}${message}${hint === undefined ? "" : ` (${hint})`}`;
}

/** Refuses a text for all of its mistakes at once. */
export function refusal(problems: readonly Problem[]): InterlockError {
  return new InterlockError("invalid", problems.map(formatProblem).join("\n"), { problems });
}
