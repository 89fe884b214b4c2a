import { once } from "node:events";
import { expect, test } from "vitest";
import { spawnServer, Supervised } from "./supervised.ts";

const shell = { path: "/bin/sh", env: {} };

test("a process that never gets ready is given up, with its last words", async () => {
  const spawn = () => spawnServer(shell, ["-c", "echo no such setting >&2; exit 7"]);
  const quiet = { changed() {}, output() {} };
  const server = new Supervised({ name: "broken", spawn, readyLine: /ready/, stopSignal: "SIGINT" }, quiet);
  await expect(server.start()).rejects.toThrow("broken exited with status 7:\nno such setting");
});

test("a server is interrupted when its launcher's pipe closes, even a frozen one", async () => {
  const server = spawnServer(shell, ["-c", "echo started; exec sleep 60"]);
  await once(server.stdout!, "data");
  server.kill("SIGSTOP");
  server.stdin!.destroy();
  expect(await once(server, "exit")).toEqual([null, "SIGINT"]);
});
