import type { DescMethod, Message } from "@bufbuild/protobuf";

export interface Attempt {
  timeoutMs: number;
  traceparent: string | undefined;
  signal: AbortSignal | undefined;
}

/** One way to reach Interlock. It tries once, and fails with an `InterlockError`. */
export interface Transport {
  send(method: DescMethod, request: Message, attempt: Attempt): Promise<Message>;
  close(): Promise<void>;
}
