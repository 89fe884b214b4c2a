import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, it, onTestFinished, vi } from "vitest";
import { draftWithModel } from "./model.ts";

const vocabulary = {
  tools: [{ name: "payments.refund", fields: { amount: "number" } }],
  teams: ["finance"],
  environments: [],
};
const RULE = {
  name: "Large refunds",
  condition: 'tool.name == "payments.refund" && params.amount > 500',
  verdict: "block",
};
const KEY = "key-of-the-mock";

function completion(content, message = {}, finish_reason = "stop") {
  const text = typeof content === "object" && content !== null ? JSON.stringify(content) : content;
  const choice = {
    index: 0,
    message: { role: "assistant", content: text, refusal: null, ...message },
    logprobs: null,
    finish_reason,
  };
  return [200, { id: "chatcmpl-1", object: "chat.completion", created: 1, model: "small", choices: [choice] }];
}

function failure(status, type, code) {
  return [status, { error: { message: `Failed for ${KEY}`, type, param: null, code } }];
}

/** Serves the replies in turn, and the last one from then on. With none, it never answers. */
async function endpoint(...replies) {
  const requests = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      const reply = replies[Math.min(requests.length, replies.length - 1)];
      requests.push({ url: request.url, headers: request.headers, body });
      if (!reply) return;
      response.writeHead(reply[0], { "content-type": "application/json", "retry-after-ms": "1" });
      response.end(JSON.stringify(reply[1]));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const model = { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, apiKey: KEY, model: "small" };
  return { requests, draft: (options) => draftWithModel("block large refunds", vocabulary, { ...model, ...options }) };
}

it("sends the sentence and the names, and no other account's settings", async () => {
  vi.stubEnv("OPENAI_ORG_ID", "another");
  onTestFinished(() => vi.unstubAllEnvs());
  const { draft, requests } = await endpoint(completion(RULE));
  expect(await draft()).toEqual(RULE);
  const [{ url, headers, body }] = requests;
  expect([url, headers.authorization, headers["openai-organization"]]).toEqual([
    "/v1/chat/completions",
    `Bearer ${KEY}`,
    undefined,
  ]);
  expect(body).toMatchObject({ model: "small", response_format: { type: "json_object" } });
  expect(body.messages.slice(1).map(({ content }) => content)).toEqual([
    JSON.stringify(vocabulary),
    "block large refunds",
  ]);
});

it.each([
  [completion({ ...RULE, condition: 'tool.nmae == "x"' }), '1:6: tool has no field nmae (did you mean "name"?)'],
  [completion({ ...RULE, condition: 'tool.name == "refund.big"' }), 'There is no tool "refund.big"'],
  [completion({ ...RULE, verdict: "deny" }), "The verdict must be one of"],
  [completion('{"name": "Lar', {}, "length"), "not one complete JSON object"],
  [completion(null, {}, "content_filter"), "not one complete JSON object"],
])("tells the model of mistake %#", async (wrong, feedback) => {
  const { draft, requests } = await endpoint(wrong, completion(RULE));
  expect(await draft()).toEqual(RULE);
  expect(requests[1].body.messages.at(-1).content).toContain(feedback);
});

it("tries again after a rate limit or a server error", async () => {
  const { draft } = await endpoint(
    failure(429, "requests", "rate_limit_exceeded"),
    failure(500, "server_error", null),
    completion(RULE),
  );
  expect(await draft()).toEqual(RULE);
});

it.each([
  [completion({ ...RULE, condition: "1" }), "not_understood", /3 attempts/],
  [completion({ not_understood: "large has no number" }), "not_understood", /large has no number/],
  [completion(null, { refusal: "I cannot help" }), "not_understood", /I cannot help/],
  [failure(401, "invalid_request_error", "invalid_api_key"), "unavailable", /401; check its API key$/],
  [
    failure(404, "invalid_request_error", "model_not_found"),
    "unavailable",
    /404; check its base URL and the model's name$/,
  ],
  [failure(429, "insufficient_quota", "insufficient_quota"), "unavailable", /quota is reached$/],
  [[200, { status: "ok" }], "unavailable", /not answer with a chat completion/],
])("gives up on reply %#", async (reply, code, message) => {
  const { draft } = await endpoint(reply);
  await expect(draft()).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

it("gives up on an endpoint that never answers", async () => {
  const { draft } = await endpoint();
  await expect(draft({ timeoutMs: 50 })).rejects.toThrow("did not answer within 50 ms");
});
