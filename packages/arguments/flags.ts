/**
 * The flags of well-known programs. `|` joins spellings of one flag. A closing `=` means that it takes a value, which
 * may be a path, and a closing `:` a value that is only text. `>` names flags that it implies. An entry for a
 * subcommand adds to its program's.
 */
const FLAGS: Readonly<Record<string, string>> = {
  rm: "-r|-R|--recursive -f|--force -d|--dir -v|--verbose -i -I",
  "cp,mv,ln,install": "-r|-R|--recursive -f|--force -t|--target-directory= -S|--suffix: -m|--mode:",
  "chmod,chown,chgrp": "-R|--recursive --reference=",
  git: "-C= -c: --git-dir= --work-tree= --namespace: --config-env: -P|--no-pager --bare -f|--force",
};

export interface Flag {
  /** Its first spelling, by which it is compared. */
  name: string;
  value: "none" | "path" | "text";
  implies: readonly string[];
}

export type FlagTable = ReadonlyMap<string, Flag>;

/** Programs that write long flags with one dash, so `-force` is not five flags. */
const ONE_DASH = new Set(
  "find terraform tofu terragrunt packer vault consul nomad go java javac openssl gcc g++ cc clang ffmpeg xcodebuild sqlite3 pwsh powershell".split(
    " ",
  ),
);

const TABLES = new Map<string, Map<string, Flag>>();
for (const [keys, entries] of Object.entries(FLAGS)) {
  for (const key of keys.split(",")) {
    const table = new Map(TABLES.get(key) ?? TABLES.get(key.split(" ")[0] ?? ""));
    for (const [spelling, flag] of flagTable(entries)) table.set(spelling, flag);
    TABLES.set(key, table);
  }
}

export function flagTable(entries: string): FlagTable {
  const table = new Map<string, Flag>();
  for (const entry of entries.split(/\s+/)) {
    const [own = "", ...implies] = entry.split(">");
    const value = own.endsWith("=") ? "path" : own.endsWith(":") ? "text" : "none";
    const spellings = (value === "none" ? own : own.slice(0, -1)).split("|");
    for (const spelling of spellings) table.set(spelling, { name: spellings[0] ?? "", value, implies });
  }
  return table;
}

export function flagsOf(program: string, subcommand?: string): FlagTable | undefined {
  return TABLES.get(subcommand === undefined ? program : `${program} ${subcommand}`);
}

export function usesOneDash(program: string): boolean {
  return ONE_DASH.has(program);
}
