export { type ErrorCode, InterlockError } from "#core/errors";
export type { Verdict } from "#core/vocabulary";
export type { Json, JsonObject } from "#json/value";
export type * from "#proto/plain";
export type { CallOptions, RetryOptions } from "./caller.ts";
export type { Api, Interlock } from "./client.ts";
export { connect, type ConnectOptions } from "./connect.ts";
