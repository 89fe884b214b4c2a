import { expect, test } from "vitest";
import { addHoldingRule, answer, nextPending } from "#test/support/approvals";
import { examplesIn, runExample } from "#test/support/doc-examples";
import { sharedInterlock } from "#test/support/interlock";

/** What the pages leave to the reader. Each model calls the tool once, and then says what it was told. */
const TOOL = `
  const INPUT = JSON.stringify({ amount: 900, note: "Asked by ana@example.org" });
  const refundOrder = ({ note }) => (console.log("ran:", note), "Receipt sent to bo@example.org");
`;
const VERCEL_MODEL = `
  import { MockLanguageModelV3 } from "ai/test";
  const model = new MockLanguageModelV3({
    doGenerate: async ({ prompt }) => {
      const told = prompt.find(({ role }) => role === "tool")?.content[0].output.value;
      const call = { type: "tool-call", toolCallId: "c", toolName: "refund", input: INPUT };
      return {
        content: [told ? { type: "text", text: told } : call],
        finishReason: { unified: told ? "stop" : "tool-calls" },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  });
`;
const AGENTS_MODEL = `
  import { Usage } from "@openai/agents";
  const model = {
    getResponse: async ({ input }) => {
      const told = input.find(({ type }) => type === "function_call_result")?.output.text;
      const say = { type: "message", role: "assistant", status: "completed", content: [{ type: "output_text", text: told }] };
      return { usage: new Usage(), output: [told ? say : { type: "function_call", callId: "c", name: "refund", arguments: INPUT }] };
    },
  };
`;

const [vercel, agents] = examplesIn("frameworks.md", "js");
const RECIPES = {
  "Vercel AI SDK": VERCEL_MODEL + vercel,
  "OpenAI Agents SDK": AGENTS_MODEL + agents,
  "plain NATS": examplesIn("plain-nats.md", "js")[0],
};

test.each(Object.keys(RECIPES))("%s: waits for a person, masks both ways, and passes on a refusal", async (name) => {
  const admin = await (await sharedInterlock()).newOrg();
  await addHoldingRule(admin, { condition: "params.amount > 500" });
  const masking = { condition: "size(firewall.emails) > 0", action_types: ["tool_call", "tool_result"] };
  await addHoldingRule(admin, { ...masking, name: "Mask emails", verdict: "redact" });
  const person = await admin.newKey({ role: "admin", email: "cy@example.org" });
  const { key, inbox_prefix } = (await admin.post("/v1/keys", { role: "platform" })).body;
  const env = {
    INTERLOCK_KEY: key,
    OPENAI_AGENTS_DISABLE_TRACING: "1",
    NATS_URL: admin.natsUrl,
    ORG: admin.org,
    KEY: key,
    INBOX_PREFIX: inbox_prefix,
  };
  const runAnd = async (given) => {
    const answering = nextPending(admin).then((id) => answer(person, id, { answer: given }));
    return (await Promise.all([runExample(TOOL + RECIPES[name], admin, env), answering]))[0];
  };

  expect(await runAnd("approve")).toBe("ran: Asked by [REDACTED:pii.email]\nReceipt sent to [REDACTED:pii.email]");
  expect((await admin.get("/v1/sessions/chat-42")).status).toBe(200);
  expect(await runAnd("deny")).toMatch(/^(Stopped|Interlock stopped this action): Refunds need approval .*denied\)$/);
});
