import { Pool } from "undici";
import type { Verdict } from "#core/vocabulary";
import type { BenchAction, Workload } from "./workload.ts";

/** One system under test, through one interface. */
export interface Contender {
  /** Whether it gave the expected verdict. */
  decides(action: BenchAction, expected: Verdict): Promise<boolean>;
}

export interface Figures {
  count: number;
  perSecond: number;
  p50Ms: number;
  p99Ms: number;
}

/** Keeps `inFlight` requests out for that long, and fails on any wrong verdict. */
export async function load(
  contender: Contender,
  { actions, expected }: Workload,
  inFlight: number,
  seconds: number,
): Promise<Figures> {
  const latencies: number[] = [];
  const start = performance.now();
  const end = start + seconds * 1000;
  let next = 0;
  const caller = async (): Promise<void> => {
    for (let sent = performance.now(); sent < end;) {
      const index = next++ % actions.length;
      const [action, verdict] = [actions[index], expected[index]];
      if (!action || !verdict || !(await contender.decides(action, verdict)))
        throw new Error(`action ${index} did not get ${verdict}`);
      const answered = performance.now();
      latencies.push(answered - sent);
      sent = answered;
    }
  };
  await Promise.all(Array.from({ length: inFlight }, caller));
  const perSecond = (latencies.length * 1000) / (performance.now() - start);
  const sorted = Float64Array.from(latencies).sort();
  const at = (share: number): number => sorted[Math.floor(sorted.length * share)] ?? NaN;
  return { count: sorted.length, perSecond, p50Ms: at(0.5), p99Ms: at(0.99) };
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

export type Post = <Answer>(body: unknown) => Promise<Answer>;

/** The one HTTP client of every contender: undici's lowest level, on a kept-alive connection for each request in flight. */
export function poster(origin: string, path: string, extraHeaders: Record<string, string> = {}): Post {
  const pool = new Pool(origin, { headersTimeout: 0, bodyTimeout: 0, keepAliveTimeout: 60_000 });
  const headers = { "content-type": "application/json", ...extraHeaders };
  return <Answer>(body: unknown) =>
    new Promise<Answer>((resolve, reject) => {
      let text = "";
      let status = 0;
      pool.dispatch(
        { path, method: "POST", headers, body: JSON.stringify(body) },
        {
          onRequestStart: () => {},
          onResponseStart: (_, statusCode) => void (status = statusCode),
          onResponseData: (_, chunk) => void (text += chunk.toString()),
          onResponseEnd: () =>
            status === 200 ? resolve(JSON.parse(text) as Answer) : reject(new Error(`${status} ${text}`)),
          onResponseError: (_, error) => reject(error),
        },
      );
    });
}
