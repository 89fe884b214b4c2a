import { randomUUID } from "node:crypto";
import type { NatsConnection } from "@nats-io/transport-node";
import { VERSION } from "#core/package-root";
import { CLIENT_INBOXES, type ServiceName } from "./subjects.ts";

/**
 * Answers the discovery requests of the NATS service protocol (`nats micro ls`). The library for it would reply to any
 * subject that a client names, internal ones included. It gives no counts, which would show other organisations' traffic.
 */
export function answerDiscovery(connection: NatsConnection, name: ServiceName, subjects: readonly string[]): void {
  const id = randomUUID();
  const identity = { name, id, version: VERSION, metadata: {} };
  const endpoints = subjects.map((subject) => ({ name: subject.split(".").slice(3).join("-"), subject }));
  const answers = {
    PING: {},
    INFO: { description: `Interlock ${name}`, endpoints },
    STATS: { started: new Date().toISOString(), endpoints: [] },
  };
  for (const [verb, answer] of Object.entries(answers)) {
    const body = JSON.stringify({ type: `io.nats.micro.v1.${verb.toLowerCase()}_response`, ...identity, ...answer });
    for (const subject of [`$SRV.${verb}`, `$SRV.${verb}.${name}`, `$SRV.${verb}.${name}.${id}`]) {
      connection.subscribe(subject, {
        callback: (error, message) => {
          if (error === null && message.reply?.startsWith(`${CLIENT_INBOXES}.`)) message.respond(body);
        },
      });
    }
  }
}
