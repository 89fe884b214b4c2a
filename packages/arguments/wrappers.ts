import { type FlagTable, flagTable, flagsOf } from "./flags.ts";
import { ANY_WORDS, RuntimeWord, SOME_NAME, type Word, joinWords, sliceWord, textOf, wordSet } from "./word.ts";

/** What a command runs in its turn. */
export interface Inner {
  /** The wrapper's own words. */
  own: readonly Word[];
  /** Whether the wrapper matters by itself, as `sudo` and `ssh` do, and so stays among the commands. */
  listed: boolean;
  commands: Word[][];
  scripts: Word[];
  /** Whether it runs its standard input as a script. */
  runsInput?: boolean;
  folder?: Word | undefined;
}

interface Syntax {
  /** Its flags that take a value, as in flags.ts. `-c` holds a script where `script` is set. */
  flags?: string;
  /** Arguments of its own before the command, such as a duration or a host. */
  operands?: number;
  listed?: boolean;
  script?: boolean;
  /** It joins the command's words and gives them to a shell. */
  joins?: boolean;
}

const CONTAINER_FLAGS = `-e|--env: --env-file= -u|--user: -w|--workdir: -v|--volume: --mount: -p|--publish: --name:
  --network|--net: --entrypoint: --platform: -m|--memory: --cpus: -l|--label: -h|--hostname: --restart: --add-host:
  --cap-add: --cap-drop: --device: --gpus: --pull: --shm-size: --security-opt: -f|--file= -H|--host: --context:`;
const CONTAINERS = ["docker", "podman", "docker compose", "docker container", "docker-compose"];

const SYNTAX: Readonly<Record<string, Syntax>> = {
  "nohup,setsid,builtin,command,busybox,unbuffer,chronic,caffeinate,cross-env,noglob": {},
  "sudo,doas,pkexec": {
    flags: "-u|--user: -g|--group: -h|--host: -p|--prompt: -C: -D|--chdir= -R: -T: -U: -r: -t:",
    listed: true,
  },
  "su,runuser": { flags: "-c|--command: -s|--shell: -g: -u:", operands: 1, listed: true, script: true },
  "chroot,gosu": { flags: "--userspec:", operands: 1, listed: true },
  env: { flags: "-u|--unset: -C|--chdir= -c|-S|--split-string:", script: true },
  "timeout,gtimeout": { flags: "-s|--signal: -k|--kill-after:", operands: 1 },
  "nice,ionice": { flags: "-n|--adjustment|--classdata: -c|--class:" },
  "taskset,chrt": { operands: 1 },
  time: { flags: "-f|--format: -o|--output=" },
  exec: { flags: "-a:" },
  stdbuf: { flags: "-i: -o: -e:" },
  "strace,ltrace": { flags: "-e: -o= -p: -s:" },
  flock: { flags: "-w|--timeout: -E: -c|--command:", operands: 1, script: true },
  script: { flags: "-c|--command:", operands: 1, script: true },
  watch: { flags: "-n|--interval:", joins: true },
  eval: { joins: true },
  "xargs,parallel": {
    flags: "-I|-J: -n|--max-args: -P|-j|--max-procs|--jobs: -L: -s: -d|--delimiter: -E: -a|--arg-file=",
  },
  ssh: { operands: 1, listed: true, joins: true },
  sshpass: { flags: "-p: -f=" },
  "npx,pnpx,bunx,npm exec,npm x,pnpm exec,pnpm dlx,yarn exec,yarn dlx,bun x": {
    flags: "-p|--package: -c|--call: -w|--workspace|--filter: --prefix=",
    listed: true,
    script: true,
  },
  "uvx,uv run,poetry run,pipenv run,pipx run,pdm run,hatch run,bundle exec,conda run,op run,doppler run,dotenv": {
    flags: "--with: --from: --extra: --group: -p|--python: --project= -n|--name: -e|--env-file=",
    listed: true,
  },
  "direnv exec,aws-vault exec": { operands: 1, listed: true },
  "kubectl exec,oc exec": { flags: "-n|--namespace: -c|--container: --context:", operands: 1, listed: true },
  [CONTAINERS.flatMap((name) => [`${name} exec`, `${name} run`]).join()]: {
    flags: CONTAINER_FLAGS,
    operands: 1,
    listed: true,
  },
};

const WRAPPERS = new Map<string, Syntax & { table: FlagTable | undefined }>();
for (const [names, syntax] of Object.entries(SYNTAX)) {
  for (const name of names.split(",")) {
    WRAPPERS.set(name, { ...syntax, table: syntax.flags === undefined ? flagsOf(name) : flagTable(syntax.flags) });
  }
}

const SHELLS = wordSet("sh bash zsh dash ksh ash fish csh tcsh");
const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;

/** `args` are the command's arguments without its flags, which tell `docker exec` from `docker ps`. */
export function innerOf(program: string, words: readonly Word[], args: readonly Word[]): Inner | undefined {
  if (SHELLS.has(program) || program === "source" || program === ".") return shell(words);
  if (program === "find") return find(words);
  if (program === "trap") return running(words, args.length > 1 && args[0] !== "-" ? args.slice(0, 1) : []);
  if (program === "alias") return running(words, args.filter(isAssignment).map(assignedValue));
  if (program === "git") return git(words, args);
  if (/^python[\d.]*$/.test(program)) {
    const at = words.findIndex((word) => word === "-m" || !textOf(word).startsWith("-"));
    return words[at] === "-m" ? { own: [], listed: true, commands: [words.slice(at + 1)], scripts: [] } : undefined;
  }
  let name = program;
  for (let depth = 0; depth <= 2; depth++) {
    if (WRAPPERS.has(name)) return unwrap(name, words, depth);
    name += ` ${textOf(args[depth] ?? "")}`;
  }
  return undefined;
}

export function isAssignment(word: Word): boolean {
  return /^\w+=/.test(textOf(word));
}

function assignedValue(word: Word): Word {
  return sliceWord(word, textOf(word).indexOf("=") + 1);
}

function running(own: readonly Word[], scripts: Word[]): Inner {
  return { own, listed: true, commands: [], scripts };
}

function unwrap(name: string, words: readonly Word[], subcommands: number): Inner | undefined {
  const { table, operands = 0, listed = false, script = false, joins = false } = WRAPPERS.get(name) ?? {};
  const values = new Map<string, Word>();
  let skip = subcommands + operands;
  let at = 0;
  for (; at < words.length; at++) {
    const word = words[at] ?? "";
    const text = textOf(word);
    if (text.startsWith("-")) at += readFlag(word, words[at + 1], table, values);
    else if ((joins || !isAssignment(word)) && skip-- <= 0) break;
  }
  const own = words.slice(0, at);
  const rest = words.slice(at);
  const folder = values.get(name === "env" ? "-C" : "-D");
  const given = script ? values.get("-c") : undefined;
  if (given !== undefined) return { own, listed, commands: [], scripts: [joinWords([given, ...rest], " ")], folder };
  if (name === "command" && /^-p?[vV]/.test(textOf(words[0] ?? ""))) return undefined;
  if (rest.length === 0) {
    const opensShell =
      name === "ssh" || name === "su" || (name === "sudo" && own.some((w) => w === "-s" || w === "-i"));
    return opensShell ? { ...running(own, []), runsInput: true } : undefined;
  }
  if (joins) return { own, listed, commands: [], scripts: [joinWords(rest, " ")] };
  if (name === "xargs" || name === "parallel") return withInput(own, rest, values.get("-I"));
  // A package runner takes a version with the name.
  if (listed && typeof rest[0] === "string") rest[0] = rest[0].replace(/(?<=.)@[^/]*$/, "");
  return { own, listed, commands: [rest], scripts: [], folder };
}

/** Gives how many further words the flag takes. */
function readFlag(word: Word, next: Word | undefined, table: FlagTable | undefined, values: Map<string, Word>): number {
  const text = textOf(word);
  const long = /^--[^=]*/.exec(text)?.[0];
  for (let end = long?.length ?? 2; end <= text.length; end++) {
    const flag = table?.get(long ?? `-${text[end - 1]}`);
    if (flag !== undefined && flag.value !== "none") {
      values.set(flag.name, end < text.length ? sliceWord(word, long === undefined ? end : end + 1) : (next ?? ""));
      return end < text.length ? 0 : 1;
    }
    if (long !== undefined) break;
  }
  return 0;
}

/** `xargs` puts what it reads in place of a mark, or else at the end. */
function withInput(own: readonly Word[], command: readonly Word[], given: Word | undefined): Inner {
  const mark = textOf(given ?? "{}");
  const marked = command.map((word) => fillMark(word, mark, SOME_NAME));
  const words = marked.some((word, at) => word !== command[at]) ? marked : [...command, SOME_NAME];
  return { own, listed: false, commands: [words], scripts: [] };
}

function fillMark(word: Word, mark: string, value: Word): Word {
  if (mark === "" || !textOf(word).includes(mark)) return word;
  return word === mark ? value : new RuntimeWord(textOf(word).split(mark).join("${_}"), false, false);
}

function shell(words: readonly Word[]): Inner | undefined {
  let hasScript = false;
  let readsInput = false;
  let at = 0;
  for (; /^[-+]./.test(textOf(words[at] ?? "")); at++) {
    const flag = textOf(words[at] ?? "");
    hasScript ||= /^-[a-zA-Z]*c|^--command$/.test(flag);
    readsInput ||= /^-[a-zA-Z]*s/.test(flag);
    if (/^[-+][a-zA-Z]*[oO]$|^--(rcfile|init-file)$/.test(flag)) at++;
  }
  const first = words[at];
  const own = words.slice(0, at);
  if (hasScript) return { own, listed: false, commands: [], scripts: [first ?? ANY_WORDS] };
  if (first === undefined || readsInput || STANDARD_INPUT.test(textOf(first))) {
    return { own, listed: false, commands: [], scripts: [], runsInput: true };
  }
  const isBuilt =
    typeof first === "string" ? first.startsWith("/dev/fd/") : first.splits && /^\$\{\w*\}$/.test(first.text);
  return isBuilt ? running(own, [ANY_WORDS]) : undefined;
}

function find(words: readonly Word[]): Inner | undefined {
  const own: Word[] = [];
  const commands: Word[][] = [];
  let command: Word[] | undefined;
  for (const word of words) {
    if (command === undefined) {
      own.push(word);
      if (/^-(exec|ok)(dir)?$/.test(textOf(word))) commands.push((command = []));
    } else if (word === ";" || word === "+") command = undefined;
    else command.push(fillMark(word, "{}", command[0] === "rm" ? foundPath(own) : SOME_NAME));
  }
  return commands.length === 0 ? undefined : { own, listed: true, commands, scripts: [] };
}

/** `find . -name build` finds only paths that end in that name. */
function foundPath([root, ...tests]: readonly Word[]): Word {
  const isOneSearch =
    tests.length < 12 && tests.every((word) => typeof word === "string" && !/^(-o|-or|-not|!|,)$/.test(word));
  const name =
    isOneSearch && textOf(tests[0] ?? "").startsWith("-")
      ? /(?:^|\n)-name\n([\w.-]+)\n/.exec(tests.map(textOf).join("\n"))?.[1]
      : undefined;
  return typeof root === "string" && name !== undefined ? `${root}/**/${name}` : SOME_NAME;
}

/** Git runs commands for `submodule foreach`, `rebase --exec`, `bisect run`, and some settings given with `-c`. */
function git(words: readonly Word[], args: readonly Word[]): Inner | undefined {
  const scripts: Word[] = [];
  for (const [at, word] of words.entries()) {
    const before = words[at - 1];
    if (before === "-c" && /^(alias\.|core\.(pager|editor|sshcommand|fsmonitor)=)/i.test(textOf(word))) {
      const value = assignedValue(word);
      if (textOf(value).startsWith("!")) scripts.push(sliceWord(value, 1));
      else scripts.push(/^alias/i.test(textOf(word)) ? joinWords(["git", value, ...words.slice(at + 2)], " ") : value);
    } else if (args[0] === "rebase" && (before === "-x" || before === "--exec")) {
      scripts.push(word);
    } else if ((args[0] === "submodule" && before === "foreach") || (args[0] === "bisect" && before === "run")) {
      scripts.push(joinWords(words.slice(textOf(word).startsWith("-") ? at + 1 : at), " "));
    }
    // Each of these reads the rest of the words, so their number is bounded.
    if (scripts.length > 8) return running(words, [ANY_WORDS]);
  }
  return scripts.length === 0 ? undefined : running(words, scripts);
}
