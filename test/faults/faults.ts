import { setTimeout as sleep } from "node:timers/promises";
import { jetstreamManager } from "@nats-io/jetstream";
import { EVENT_STREAM, SERVICE_NAMES } from "#bus/subjects";
import type { OwnInterlock, ProcessName } from "#test/support/interlock";
import { until } from "#test/support/wait";
import { draw, type Load } from "./load.ts";
import { costlyRules, flood } from "./neighbour.ts";
import { fill, free, type SmallDisk } from "./small-disk.ts";

/** A process is stopped this long before it is killed, so that it surely dies with requests of every kind in hand. */
const DYING_MS = 800;
const OUTAGE_MS = 45_000;
const FULL_DISK_MS = 8000;
const PROCESSES: readonly ProcessName[] = [...SERVICE_NAMES, "nats", "postgres"];

export interface Stage {
  interlock: OwnInterlock;
  load: Load;
  copiesOf: (name: ProcessName) => number;
  freezeMs: number;
  disk: SmallDisk | undefined;
}

export interface Effect {
  note?: string;
  broken?: string[];
}

export interface Fault {
  /** Returns once nothing more is being done to Interlock. What is still broken then, it must mend by itself. */
  apply(stage: Stage): Promise<Effect | void>;
  /** No request of the load may fail, even with no retries. */
  harmless?: true;
  /** It needs a data folder on a small disk. */
  fillsDisk?: true;
}

function victim({ load, copiesOf }: Stage, fault: string, name: ProcessName): number {
  return draw(load.seed, `${fault} ${name}`, copiesOf(name));
}

function kill(name: ProcessName): Fault {
  return {
    apply: async (stage) => {
      const replica = victim(stage, "kill", name);
      await stage.interlock.freeze(name, replica);
      await sleep(DYING_MS);
      await stage.interlock.kill(name, replica);
      // PostgreSQL's backends outlive it.
      stage.interlock.thaw(name, replica);
    },
  };
}

function freeze(name: ProcessName): Fault {
  return {
    apply: async (stage) => {
      const replica = victim(stage, "freeze", name);
      await stage.interlock.freeze(name, replica);
      await sleep(stage.freezeMs);
      stage.interlock.thaw(name, replica);
    },
  };
}

/** Keeps the first `count` nodes down for a time. */
async function stopNats({ interlock }: Stage, count: number, ms: number): Promise<void> {
  const nodes = Array.from({ length: count }, (_, node) => node);
  await Promise.all(nodes.map((node) => interlock.halt("nats", node)));
  await sleep(ms);
  await Promise.all(nodes.map((node) => interlock.resume("nats", node)));
}

export const FAULTS: Readonly<Record<string, Fault>> = {
  // Freezes come first: a NATS node that has been killed has lost its clients to the others.
  ...Object.fromEntries(PROCESSES.map((name) => [`freeze-${name}`, freeze(name)])),
  ...Object.fromEntries(PROCESSES.map((name) => [`kill-${name}`, kill(name)])),

  "restart-postgres": { apply: ({ interlock }) => interlock.kill("postgres", 0, "SIGINT") },

  "delete-stream": {
    harmless: true,
    apply: async ({ interlock }) => {
      const nats = await interlock.natsAs("journal");
      const { streams } = await jetstreamManager(nats, { checkAPI: false });
      await until(() => streams.delete(EVENT_STREAM)).finally(() => nats.close());
    },
  },

  "rolling-restart": {
    harmless: true,
    apply: async ({ interlock, copiesOf }) => {
      const replicated = SERVICE_NAMES.filter((name) => copiesOf(name) > 1);
      for (const name of replicated) {
        for (let replica = 0; replica < copiesOf(name); replica++) {
          await interlock.halt(name, replica, "SIGTERM");
          await interlock.resume(name, replica);
        }
      }
      return { note: `restarted ${replicated.join(", ") || "nothing: no service has two replicas"}` };
    },
  },

  "lose-nats-node": { apply: (stage) => stopNats(stage, 1, stage.freezeMs) },
  "nats-outage": { apply: (stage) => stopNats(stage, stage.copiesOf("nats"), OUTAGE_MS) },
  "costly-rules": { harmless: true, apply: ({ interlock }) => costlyRules(interlock) },
  flood: { harmless: true, apply: ({ interlock }) => flood(interlock) },

  "fill-disk": {
    fillsDisk: true,
    apply: async ({ disk }) => {
      if (disk === undefined) throw new Error("there is no small disk to fill");
      await fill(disk);
      await sleep(FULL_DISK_MS);
      await free(disk);
    },
  },
};
