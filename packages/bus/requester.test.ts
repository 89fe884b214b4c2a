import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Requester } from "./requester.ts";
import { WORKING } from "./wire.ts";

const BODY = new Uint8Array(10);

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A requester whose requests go nowhere until the test answers one. */
function silent() {
  const sent = [];
  let deliver;
  const connection = {
    publish: (_subject, _body, { reply }) => sent.push(reply),
    subscribe: (_subject, { callback }) => (deliver = callback),
    closed: () => new Promise(() => {}),
    isDraining: () => false,
    isClosed: () => false,
  };
  return {
    requester: new Requester(connection, "_INBOX"),
    sent,
    answer: (subject, headers) => deliver(null, { subject, headers }),
  };
}

test("a repeatable request is sent again until it is answered", async () => {
  const { requester, sent, answer } = silent();
  const reply = requester.request("read", BODY, { timeoutMs: 10_000, repeatable: true });
  await vi.advanceTimersByTimeAsync(400);
  expect(sent).toEqual([sent[0], sent[0]]);
  answer(sent[0]);
  await reply;
  await vi.advanceTimersByTimeAsync(5000);
  expect(sent).toHaveLength(2);
});

test("any other request is sent once, and fails at its deadline", async () => {
  const { requester, sent } = silent();
  const failure = requester.request("write", BODY, { timeoutMs: 3000 }).catch((error) => error);
  await vi.advanceTimersByTimeAsync(3100);
  expect(await failure).toMatchObject({ code: "unavailable" });
  expect(sent).toHaveLength(1);
});

test("long work is waited for as long as it shows signs of life", async () => {
  const { requester, sent, answer } = silent();
  const failed = vi.fn();
  requester.request("work", BODY, { timeoutMs: 300_000, silenceMs: 5000 }).catch(failed);
  for (let count = 0; count < 10; count++) {
    await vi.advanceTimersByTimeAsync(2000);
    answer(sent[0], new Set([WORKING]));
  }
  expect(failed).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(5100);
  expect(failed).toHaveBeenCalledOnce();
});

test("while the connection is down, a request fails at once and is not sent", async () => {
  const { requester, sent } = silent();
  requester.setConnected(false);
  await expect(requester.request("read", BODY, { timeoutMs: 10_000 })).rejects.toMatchObject({ code: "unavailable" });
  requester.setConnected(true);
  void requester.request("read", BODY, { timeoutMs: 10_000 });
  expect(sent).toHaveLength(1);
});

test("however many requests wait, at most twenty a second are sent again", async () => {
  const { requester, sent } = silent();
  for (let count = 0; count < 1000; count++) {
    void requester.request("read", BODY, { timeoutMs: 10_000, repeatable: true });
  }
  await vi.advanceTimersByTimeAsync(1000);
  expect(sent.length).toBeLessThanOrEqual(1020);
});
