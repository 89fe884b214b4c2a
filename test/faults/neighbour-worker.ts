import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { clientInbox, publicSubject } from "#bus/subjects";
import { keyId } from "#core/keys";
import { ActionSchema, DecisionSchema } from "#proto/decision";
import { NatsTransport, type NatsSettings } from "#sdk/nats-transport";

const STEADY_MS = 4000;
const FLOOD_MS = 4000;
/** With no reply for this long, no more are coming. */
const SILENCE_MS = 1500;

export interface Order extends NatsSettings {
  params: object;
  /** First this many are kept in flight, which shows how many Interlock can decide in a second. */
  inFlight: number;
  /** Then this many times that rate are sent, without waiting for answers. */
  times?: number;
}

export interface Tally {
  note: string;
  sequences: number[];
  allowed: number;
}

// The SDK's connection, without its calls: those cost too much to outrun Interlock tenfold on the same machine.
const order = workerData as Order;
const { connection } = await NatsTransport.open(order);
const action = { agent: { name: "neighbour" }, tool: { name: "drop" }, params: JSON.stringify(order.params) };
const body = toBinary(ActionSchema, create(ActionSchema, action));
const subject = publicSubject(order.org, "decide");
const reply = `${clientInbox(order.org, keyId(order.key) ?? "")}.replies`;

const tally: Tally = { note: "", sequences: [], allowed: 0 };
const refusals: Record<string, number> = {};
let [sent, replies, steady] = [0, 0, true];

function send(): void {
  sent++;
  connection.publish(subject, body, { reply });
}

connection.subscribe(reply, {
  callback: (_error, message) => {
    replies++;
    if (message.headers === undefined) {
      const { verdict, sequence } = fromBinary(DecisionSchema, message.data);
      tally.sequences.push(Number(sequence));
      if (verdict !== "block") tally.allowed++;
    } else {
      const status = message.headers.get("Nats-Service-Error-Code") || "no responder";
      refusals[status] = (refusals[status] ?? 0) + 1;
    }
    if (steady) send();
  },
});

for (let count = 0; count < order.inFlight; count++) send();
await sleep(STEADY_MS / 2);
const warm = replies;
await sleep(STEADY_MS / 2);
steady = false;
const held = Math.round(((replies - warm) * 2000) / STEADY_MS);
tally.note = `the neighbour got ${held} decisions a second`;

if (order.times !== undefined) {
  const [startedAt, before, decided] = [Date.now(), sent, tally.sequences.length];
  for (let elapsed = 0; elapsed < FLOOD_MS; elapsed = Date.now() - startedAt) {
    const due = before + (order.times * held * elapsed) / 1000 - sent;
    for (let count = 0; count < Math.min(due, 5000); count++) send();
    await sleep(1);
  }
  const perSecond = (count: number): number => Math.round((count * 1000) / FLOOD_MS);
  tally.note += `, then sent ${perSecond(sent - before)} and got ${perSecond(tally.sequences.length - decided)}`;
}

for (let heard = -1; heard < replies && replies < sent; await sleep(SILENCE_MS)) heard = replies;
await connection.close();
tally.note += `; refused ${JSON.stringify(refusals)}, unanswered ${sent - replies}`;
parentPort?.postMessage(tally, []);
