import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { PACKAGE_ROOT } from "#core/package-root";

/** The text of Recommended, with the data folder of this installation among those that it protects. */
export async function recommendedPolicy(dataFolder: string): Promise<string> {
  const text = await readFile(join(PACKAGE_ROOT, "policies", "recommended.yaml"), "utf8");
  return text.replace(/^ {2}interlock_data:\r?\n/m, (key) => `${key}    - ${JSON.stringify(join(dataFolder, "**"))}\n`);
}
