// Usage: npm run bench                    the decision benchmarks, beside their peers
//        npm run bench -- NAME [ARGUMENTS]  one of the other scripts in this folder
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const [name, ...args] = process.argv.slice(2);

for (const script of name === undefined ? ["decisions", "rules"] : [name]) {
  const path = fileURLToPath(new URL(`${script}.js`, import.meta.url));
  const { status } = spawnSync(process.execPath, [path, ...args], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}
