// What `guard` and `guardFetch` add to the decisions that they make. Each is timed in turn with the same decisions and
// the same request made by hand, one at a time. With --alone, one recorded decision answers every action and no request
// leaves the process, so that the difference is not lost in the noise of a busy machine.
import { connect } from "#sdk/index";
import { startInterlock } from "#test/support/interlock";
import { sendJson, startUpstream } from "#test/support/upstream";
import { median } from "./race/load.ts";

const SECONDS_EACH = 1.5;
const RESULT = { id: "re_1", status: "succeeded" };

const own = await startInterlock();
const interlock = await connect({ nats: own.natsUrl, org: own.admin.org, key: own.adminKey });
const upstream = await startUpstream((_, response) => {
  upstream.seen.length = 0;
  sendJson(response, RESULT);
});
const agent = { name: "bench" };
const alone = process.argv.includes("--alone");
const send: typeof fetch = alone ? () => Promise.resolve(Response.json(RESULT)) : fetch;
if (alone) {
  const recorded = await interlock.decide({ agent, tool: { name: "refund" } });
  interlock.decide = () => Promise.resolve(recorded);
}

async function compare(name: string, wrapped: () => Promise<unknown>, byHand: () => Promise<unknown>): Promise<void> {
  const time = async (run: () => Promise<unknown>): Promise<number> => {
    const start = performance.now();
    await run();
    return performance.now() - start;
  };
  const pairs: { wrapped: number; byHand: number }[] = [];
  for (const end = performance.now() + SECONDS_EACH * 1000; performance.now() < end;) {
    pairs.push({ wrapped: await time(wrapped), byHand: await time(byHand) });
  }
  const warm = pairs.slice(pairs.length >> 1);
  const added = median(warm.map((pair) => pair.wrapped - pair.byHand)).toFixed(2);
  console.log(
    `${name}: adds ${added} ms to ${median(warm.map((pair) => pair.byHand)).toFixed(2)} ms (target: under 1 ms)`,
  );
}

try {
  for (const bytes of [400, 40_000]) {
    const text = "The parcel arrived late. ".repeat(bytes / 25);
    const tool = { name: "refund" };
    const params = { amount: 5, text };
    const guarded = interlock.guard<object, [], object>({ agent, tool }, () => RESULT);
    await compare(
      `guard, ${bytes} bytes`,
      () => guarded(params),
      async () => {
        await interlock.decide({ agent, tool, params });
        await interlock.decide({ type: "tool_result", agent, tool, params: { content: RESULT, input: params } });
      },
    );

    const guardedFetch = interlock.guardFetch({ agent, fetch: send });
    const prompt = { model: "m", messages: [{ role: "user", content: text }] };
    const cases = [
      { type: "tool_call", path: "/v1/refunds", body: params },
      { type: "model_call", path: "/v1/messages", body: prompt },
    ] as const;
    for (const { type, path, body } of cases) {
      const url = upstream.url + path;
      const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
      const call = { agent, tool: { name: `POST ${path}`, kind: "http", server: "127.0.0.1" } } as const;
      const input = { method: "POST", url };
      await compare(
        `guardFetch, ${type}, ${bytes} bytes`,
        async () => (await guardedFetch(url, init)).json(),
        async () => {
          await interlock.decide({ ...call, type, params: { ...input, query: {}, body } });
          const content = await (await send(url, init)).json();
          if (type === "tool_call")
            await interlock.decide({ ...call, type: "tool_result", params: { content, input } });
        },
      );
    }
  }
} finally {
  upstream.close();
  await interlock.close();
  await own.stop();
}
