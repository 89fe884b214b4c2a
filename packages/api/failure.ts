import { create } from "@bufbuild/protobuf";
import { ERROR_CODES, InterlockError, isErrorCode } from "#core/errors";
import { type Failure, FailureSchema } from "#proto/common";

export function toFailure({ code, message, retryable, problems }: InterlockError): Failure {
  const { status } = ERROR_CODES[code];
  const title = code.replaceAll("_", " ");
  return create(FailureSchema, { title, status, code, detail: message, retryable, problems: [...problems] });
}

export function fromFailure({ code, detail, problems }: Failure): InterlockError {
  return new InterlockError(isErrorCode(code) ? code : "internal", detail, {
    problems: problems.map(({ message, line, column, hint }) => ({ message, line, column, hint })),
  });
}
