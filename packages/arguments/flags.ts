import { wordSet } from "./word.ts";

/**
 * The flags of well-known programs. `|` joins spellings of one flag. A closing `=` means that it takes a value, which
 * may be a path, and a closing `:` a value that is only text. `>` names flags that it implies. An entry for a
 * subcommand adds to its program's.
 */
const FLAGS: Readonly<Record<string, string>> = {
  rm: "-r|-R|--recursive -f|--force -d|--dir -v|--verbose -i -I",
  "cp,mv,ln,install": "-r|-R|--recursive -f|--force -t|--target-directory= -S|--suffix: -m|--mode:",
  "chmod,chown,chgrp": "-R|--recursive --reference=",
  "head,tail": "-n|--lines: -c|--bytes:",
  "mkdir,truncate": "-m|--mode: -s|--size:",
  "cut,sort": "-t: -k: -o|--output=",
  cut: "-d|--delimiter: -f|--fields: -c|--characters: -b:",
  "grep,egrep,fgrep,rg,ag": `-e|--regexp: -f|--file= -A: -B: -C: -m|--max-count: -r|-R|--recursive --include=
    --exclude: --exclude-dir:`,
  rg: "-g|--glob: -t|--type: -T|--type-not: -r|--replace: --files",
  sed: "-e|--expression: -f|--file= -i|--in-place -n -E|-r",
  "awk,gawk": "-F: -v: -f=",
  "jq,yq": "-f|--from-file= -i|--inplace --indent:",
  find: "-name: -iname: -path: -ipath: -regex: -type: -maxdepth: -mindepth: -mtime: -mmin: -size: -perm: -printf:",
  tar: "-f|--file= -C|--directory= --exclude:",
  make: "-C|--directory= -f|--file=",
  "python,python3": "-c: -m: -W: -X:",
  "node,bun,deno": "-e|--eval: -p|--print:",
  "ruby,perl": "-e|-E: -i",
  php: "-r:",
  git: `-C= -c: --git-dir= --work-tree= --namespace: --config-env: -P|--no-pager -p|--paginate --bare -f|--force
    --no-optional-locks --literal-pathspecs --grep: --author: --format: --pretty`,
  "git push": `-f|--force --force-with-lease>-f --mirror>-f -d|--delete --prune>-d -n|--dry-run -u|--set-upstream
    -o|--push-option: --tags --all -q|--quiet --no-verify --repo=`,
  "git commit,git merge,git tag,git stash,git notes": "-m|--message: -F|--file= --trailer: -a|--all",
  "git commit": "-n|--no-verify --amend",
  "git branch,git tag": "-d|--delete -D>-d>-f",
  "git clean": "-n|--dry-run -d -x -e|--exclude:",
  "git reset": "--hard --soft",
  "git log": "-S: -G: -n:",
  "git clone": "-b|--branch: --depth: -o|--origin:",
  "kubectl,oc,helm": `-n|--namespace: --context|--kube-context: --kubeconfig= --cluster: --user: -s|--server: --token:
    --as: -l|--selector: -o|--output: -f|--filename= -c|--container: -A|--all-namespaces --all --force -v:
    --request-timeout: --dry-run`,
  "terraform,tofu,terragrunt": "-chdir= -var: -var-file= -target: -out= -auto-approve -destroy -no-color",
  "docker,podman": "-H|--host: --context: --config= -l|--log-level: -f|--force -a|--all",
  "docker compose,podman compose,docker-compose": "-f|--file= -p|--project-name: --profile: --env-file= -v|--volumes",
  "docker build,podman build": "-f|--file= -t|--tag: --build-arg:",
  "npm,pnpm,yarn": `--prefix|-C|--dir|--cwd= --workspace|--filter|-F: --registry: --tag: --access: --otp: -g|--global
    -D|--save-dev -r|--recursive --dry-run -s|--silent -f|--force -y|--yes`,
  npm: "-w|--workspace:",
  cargo: "-p|--package: --manifest-path= -n|--dry-run",
  "aws,gcloud,gsutil,az": "--profile: --region: --project: --output: --query: --endpoint-url: --recursive --quiet",
  "gh,glab": `-R|--repo: -t|--title: -b|--body: -F|--body-file|--field= -f|--raw-field: -X|--method: -H|--header:
    -q|--jq: --json: -m|--message: -n|--notes: --input=`,
  "psql,pg_dump,mysql,mariadb,mongosh,redis-cli": "-h|--host: -U|-u|--user|--username: -d|--dbname: -P|--port:",
  "psql,pg_dump,redis-cli": "-p|--port: -c|--command: -f|--file= -n: -a:",
  "mysql,mariadb,mongosh": "-e|--execute|--eval:",
  curl: `-X|--request: -d|--data|--data-ascii|--data-binary|--data-raw|--data-urlencode|--json: -F|--form|--form-string:
    -T|--upload-file= -H|--header: -u|--user|--oauth2-bearer: -b|--cookie: -A|--user-agent: -e|--referer: -o|--output=
    -c|--cookie-jar= -D|--dump-header= -K|--config= -x|--proxy|--socks5|--socks5-hostname: --url: --url-query:
    -w|--write-out: -m|--max-time: --connect-timeout: --retry: --retry-delay: --retry-max-time: --max-redirs: -r|--range:
    -C|--continue-at: --resolve|--connect-to: --cacert= -E|--cert= --key= --proto: --limit-rate: --output-dir=
    --unix-socket= --noproxy: --mail-rcpt: --mail-from: -k|--insecure -L|--location -s|--silent -f|--fail -I|--head`,
  wget: `--post-data|--body-data: --post-file|--body-file= --method: --header: -O|--output-document= -o|--output-file=
    -P|--directory-prefix= -i|--input-file= -U|--user-agent: -T|--timeout: -t|--tries: --user: --password: -e|--execute:`,
  "http,https,xh": "-a|--auth: -o|--output= --raw: --session= -p|--print: --timeout:",
  "ssh,scp,sftp": "-i= -F= -o: -J: -l: -c: -P: -b= -S: -E=",
  ssh: "-p: -L: -R: -D: -W: -b: -e: -m: -O:",
  rsync: "-e|--rsh: --exclude: --include: --delete --delete-after>--delete --delete-before>--delete -n|--dry-run",
  "nc,ncat,netcat": "-w: -p: -q: -s: -i: -x: -e: -c: -z -l",
  openssl: "-connect: -in= -out=",
  ping: "-c: -W: -w: -i: -s: -t:",
  "dig,host": "-t: -p:",
  "mail,mailx,mutt,sendmail": "-s|--subject: -a|-A|--attach= -r|-f:",
  interlock: "--data-dir= --url: --key: --json -h|--help",
};

export interface Flag {
  /** Its first spelling, by which it is compared. */
  name: string;
  value: "none" | "path" | "text";
  implies: readonly string[];
}

export type FlagTable = ReadonlyMap<string, Flag>;

/** Programs that write long flags with one dash, so `-force` is not five flags. */
const ONE_DASH =
  wordSet(`find terraform tofu terragrunt packer vault consul nomad go java javac openssl gcc g++ cc clang
  ffmpeg xcodebuild sqlite3 pwsh powershell`);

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
