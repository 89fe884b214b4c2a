// How long `up` takes to be ready: on a new folder, after Ctrl-C, and after kill -9.
import { once } from "node:events";
import { spawnCli } from "#test/support/cli";
import { newDataFolder, removeFolder } from "#test/support/interlock";

const TARGET_SECONDS = 5;
const folder = await newDataFolder();

async function secondsToReady(thenSend: NodeJS.Signals): Promise<string> {
  const began = performance.now();
  const up = await spawnCli(["up", "--data-dir", folder, "--port", "0", "--nats-port", "0"]);
  const exit = once(up, "exit");
  up.stderr.pipe(process.stderr);
  await Promise.race([once(up.stdout, "data"), exit]);
  if (up.exitCode !== null) throw new Error("up did not start");
  const seconds = (performance.now() - began) / 1000;
  up.kill(thenSend);
  await exit;
  return `${seconds.toFixed(1)} s`;
}

try {
  console.log(`first start    ${await secondsToReady("SIGINT")}`);
  console.log(`warm start     ${await secondsToReady("SIGKILL")}  (target: under ${TARGET_SECONDS} s)`);
  console.log(`after kill -9  ${await secondsToReady("SIGINT")}`);
} finally {
  await removeFolder(folder);
}
