import { type FlagTable, flagTable, flagsOf } from "./flags.ts";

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
  "nohup,setsid,builtin,command,busybox,unbuffer,chronic,caffeinate,cross-env,noglob,fakeroot": {},
  "systemd-run,nsenter,unshare,firejail": { flags: "-t|--target: -u|--unit: -p|--property:", listed: true },
  "xvfb-run": { flags: "-s|--server-args: -n:" },
  "tmux new,tmux new-session,tmux new-window,tmux split-window": {
    flags: "-s: -n: -t: -c:",
    listed: true,
    joins: true,
  },
  screen: { flags: "-S: -r: -X:", listed: true },
  "nix-shell,nix develop,nix shell": {
    flags: "-c|--run|--command: -p:",
    operands: Infinity,
    listed: true,
    script: true,
  },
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
  "uvx,uv run,poetry run,pipenv run,pipx run,pdm run,hatch run,bundle exec,conda run,mise exec,asdf exec,op run,doppler run,dotenv":
    {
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

/** The programs that run the command that follows their own words. */
export const WRAPPERS = new Map<string, Syntax & { table: FlagTable | undefined }>();
for (const [names, syntax] of Object.entries(SYNTAX)) {
  for (const name of names.split(",")) {
    WRAPPERS.set(name, { ...syntax, table: syntax.flags === undefined ? flagsOf(name) : flagTable(syntax.flags) });
  }
}
