import { posix } from "node:path";
import type { ParsedCommand } from "./command.ts";
import type { FileEffects } from "./effects.ts";
import { isUrl, pathOfFileUrl, resolvePath } from "./location.ts";
import { inlineCode, isInterpreter, isRemote, operandsOf } from "./operands.ts";
import type { Shell, Step } from "./shell-run.ts";
import { type Word, sliceWord, textOf, withText, wordSet } from "./word.ts";

/** They show only names and sizes, so an argument that is not known is no doubt about any file's content. */
const LISTERS = wordSet("ls dir tree du df stat test [ realpath readlink cd pushd");
const READERS =
  wordSet(`cat tac head tail less more bat nl wc cut sort uniq comm diff cmp file strings xxd od hexdump base64
  md5sum sha1sum sha256sum shasum grep egrep fgrep rg ag awk gawk sed jq yq find fd source . paste column rev zcat`);
const WRITERS =
  wordSet(`rm rmdir unlink shred mv touch mkdir tee truncate chmod chown chgrp chattr tar zip unzip gzip gunzip
  bzip2 xz 7z patch sponge vi vim nvim nano emacs ed code trash`);
/** They read all their arguments but the last, which they write. */
const COPIERS = wordSet("cp install rsync scp ln");
const GIT_READS = wordSet("add diff show log blame status grep commit ls-files check-ignore archive");
const GIT_FILES = wordSet("add diff blame rm mv restore clean apply");
/** With no path, they act on the working folder. */
const DEFAULT_HERE = wordSet("ls tree du find fd rg ag");

export function addShellFiles(shell: Shell, files: FileEffects): void {
  if (shell.doubt !== undefined) files.paths.add(shell.doubt);
  for (const { folders, target, writes } of shell.redirections) {
    if (!/^\/dev\/(tcp|udp)\//.test(textOf(target))) files.add(folders, target, writes);
  }
  for (const step of shell.steps) addStep(step, files);
}

function addStep({ command, folders: outer, input }: Step, files: FileEffects): void {
  const program = typeof command.program === "string" ? command.program : "";
  const subcommand = program === "git" ? textOf(command.args[0] ?? "") : "";
  const base = /^(git|make|tar)$/.test(program) ? command.values("-C").at(-1) : undefined;
  const folders = base === undefined ? outer : outer.map((folder) => resolvePath(folder, base));
  const writes = mayWrite(command, program, subcommand);
  const takesFiles = [LISTERS, READERS, WRITERS, COPIERS].some((set) => set.has(program)) || GIT_FILES.has(subcommand);

  for (const { name, value, isText } of command.options) {
    // A compiler's `-I../include`.
    if (/^-[a-z][./~]./i.test(name)) files.add(folders, name.slice(2), name.startsWith("-o"));
    if (value === undefined) continue;
    const attached = program === "curl" ? /^(?:[\w-]*=?)[@<](?!-$)([^;]*)/.exec(textOf(value))?.[1] : undefined;
    if (attached !== undefined && name !== "-u") files.add(folders, withText(value, attached), false);
    else if (!isText) {
      const isOutput = name !== "-C" && name !== "-T" && (writes || name === "-o" || name === "--output");
      addWord(files, name === "-C" || program === "tar" ? outer : folders, value, isOutput, false);
    }
  }

  const operands = operandsOf(command);
  if (operands.length === 0 && DEFAULT_HERE.has(program)) files.add(folders, ".", false);
  const destination =
    COPIERS.has(program) || program === "mv" ? (command.values("-t")[0] ?? operands.at(-1)) : undefined;
  for (const [at, word] of operands.entries()) {
    if (LISTERS.has(program) && typeof word !== "string") files.add(folders, word, false, false);
    else {
      // A link is a way to write to what it points at.
      const isWritten = writes && (!COPIERS.has(program) || program === "ln" || word === destination);
      addWord(files, folders, word, isWritten, takesFiles || (at === 0 && isInterpreter(program)));
    }
    if (destination !== undefined && word !== destination) {
      files.add(folders, `${textOf(destination)}/${posix.basename(textOf(word))}`, true, false);
    }
  }
  for (const [, path = ""] of inlineCode(command, input).matchAll(/["']([\w~.-]*\/[\w~./-]+|\.\w[\w.-]*)["']/g)) {
    files.add(folders, path, true);
  }
}

/** A program that we do not know may write to any path that it is given. */
function mayWrite(command: ParsedCommand, program: string, subcommand: string): boolean {
  if (program === "sed" || program === "yq" || program.endsWith("awk")) return command.has("-i");
  if (program === "find") return command.has("-delete", "-exec", "-execdir");
  return !LISTERS.has(program) && !READERS.has(program) && !GIT_READS.has(subcommand);
}

function addWord(files: FileEffects, folders: readonly Word[], word: Word, writes: boolean, isFile: boolean): void {
  const text = textOf(word);
  const local = pathOfFileUrl(text);
  if (local !== undefined) return files.add(folders, withText(word, local), writes);
  if (text === "-" || isUrl(text) || isRemote(text) || (!isFile && text.includes("\n"))) return;
  // `of=/dev/sda`, `@body.json`, `./data:/data` and `HEAD:.env` each hold a path.
  const prefix = isFile ? undefined : /^(\w+=@?|@(?=[./~]|[^/]*$)|\w[\w~^-]*:(?=.))/.exec(text)?.[0];
  const path = prefix === undefined ? word : sliceWord(word, prefix.length);
  const mounted = isFile ? undefined : /^([./~][^:]*):\//.exec(text)?.[1];
  files.add(
    folders,
    mounted === undefined ? path : withText(word, mounted),
    writes,
    isFile || looksLikePath(textOf(path)),
  );
}

export function looksLikePath(text: string): boolean {
  return text.includes("/") || /^[.~]/.test(text) || /\.[a-z]\w{0,7}$/i.test(text.slice(-9));
}
