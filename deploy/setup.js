// Takes a bare clone to one that runs: installs, builds and gets the servers, skipping whatever is current.
// It is plain JavaScript with no dependency because it runs before anything is installed or built.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const SOURCES = ["packages", "services", "deploy", "test"];

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const needed = JSON.parse(readFileSync("package.json", "utf8")).engines.node.slice(">=".length);
if (process.versions.node.localeCompare(needed, "en", { numeric: true }) < 0) {
  console.error(`Interlock needs Node.js ${needed} or later; this is ${process.versions.node}.`);
  process.exit(1);
}

const lock = readFileSync("package-lock.json", "utf8");
step("node_modules/.set-up", [lock, process.platform, process.arch], "Installing dependencies", () => {
  const install = existsSync("node_modules") ? ["install", "--no-save"] : ["ci"];
  npm(...install, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
});

const files = SOURCES.flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => `${folder}/${name}`),
);
const changes = ["package.json", "tsconfig.json", ...files].map((path) => `${path} ${statSync(path).mtimeMs}`);
step("dist/.set-up", [lock, ...changes], "Building", () => npm("run", "--silent", "build"));

await import("../dist/deploy/programs/main.js");

/** Does the work unless the stamp says that it was finished for these same inputs. */
function step(stamp, inputs, title, work) {
  const digest = createHash("sha256").update(inputs.join("\n")).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  console.error(title);
  rmSync(stamp, { force: true });
  work();
  writeFileSync(stamp, digest);
}

function npm(...args) {
  // Standard output is kept for the command that follows set-up.
  const { status } = spawnSync("npm", args, { stdio: ["ignore", process.stderr, process.stderr] });
  if (status === 0) return;
  console.error(`Set-up stopped: \`npm ${args.join(" ")}\` failed.`);
  process.exit(1);
}
