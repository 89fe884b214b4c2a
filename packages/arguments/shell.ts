import * as unbash from "unbash";
import { Unjudged } from "#core/variables";
import { type Surroundings, expandText, expandWord } from "./expand.ts";
import { type Body, setBodiesAside } from "./here-documents.ts";
import { Assignments, type Scope, assign, either } from "./scope.ts";
import { DEEPEST, TOO_DEEP, type Outcome, type Setting, type Shell, doubt, runWords } from "./shell-run.ts";
import { ANY_WORDS, RuntimeWord, type Word, joinWords, textOf } from "./word.ts";

/** Nodes and words followed in one action, and its parsing. It leaves room for a script of about a thousand lines. */
const MOST_WORK = 30_000;
/** The parser cannot be interrupted, so its input is paid for first. */
const PARSED_PER_WORK = 4;
/** With its here-documents. Eight times what Linux lets `bash -c` take. */
const LONGEST_SCRIPT = 1024 * 1024;
/** A script that costs less to parse is parsed whole. */
const LITTLE_WORK = MOST_WORK / 4;
const MOST_LOOP_TURNS = 16;
/** How deep unbash goes. */
const PARSER_NESTING = 256;

const DOES_NOT_PARSE = new Unjudged("a shell command does not parse");
const TOO_LONG = new Unjudged("a shell command is too long or intricate to follow");

/** A script as text, or one command as its words. */
export type ShellSource = string | readonly string[];

/** Follows each source as a shell would, without running anything. Every branch counts as taken. */
export function readShell(
  sources: readonly (ShellSource | Unjudged)[],
  folder: Word,
  input: string | undefined,
): Shell {
  const shell: Shell = { commands: [], steps: [], redirections: [], doubt: undefined };
  const reader = new Reader(shell);
  const setting: Setting = { scope: { folders: [folder], variables: NONE }, input, wrappers: [], depth: 0 };
  try {
    for (const source of sources) {
      if (source instanceof Unjudged) doubt(shell, source);
      else if (typeof source === "string") reader.script(source, setting);
      else reader.words(source, setting);
    }
  } catch (error) {
    // The parser bounds nesting, but not a chain such as `1+1+…`, whose tree is as deep as it is long.
    if (!(error instanceof RangeError)) throw error;
    doubt(shell, TOO_LONG);
  }
  return shell;
}

/** The parser goes over the text again for each `$(` that is left open, so that is paid for before it starts. */
function parsingWork(source: string): number {
  const once = 1 + source.length / PARSED_PER_WORK;
  if (once > MOST_WORK || !source.includes("$(")) return once;
  let open = 0;
  let intricate = 0;
  for (const [found] of source.matchAll(/\$\((?![^()]*case)[^()'"`\\#<{\n]*\)|\$\(|\)/g)) {
    if (found === ")") open = Math.max(open - 1, 0);
    else if (found === "$(") intricate++;
    if (found === "$(" && ++open > DEEPEST) return Infinity;
  }
  return once + (source.length * Math.min(intricate, PARSER_NESTING)) / 100;
}

const NONE: ReadonlyMap<string, Word> = new Map();
const NO_BODIES: ReadonlyMap<string, Body> = new Map();

class Reader {
  readonly #shell: Shell;
  #work = 0;
  #assignments = new Assignments("");
  /** Those of the script being read that the parser has not yet confirmed. */
  #unconfirmed = new Set<string>();
  #bodies: ReadonlyMap<string, Body> = NO_BODIES;

  constructor(shell: Shell) {
    this.#shell = shell;
  }

  readonly script = (source: string, setting: Setting): Scope => {
    if (!this.#spend(source.length > LONGEST_SCRIPT ? Infinity : source.length / 200)) return setting.scope;
    const [outer, outerBodies, outerUnconfirmed] = [this.#assignments, this.#bodies, this.#unconfirmed];
    const variables = new Map([...setting.scope.variables].filter(([name]) => outer.count(name) === 1));
    this.#assignments = new Assignments(source);
    const work = parsingWork(source);
    const shortened = work > LITTLE_WORK ? setBodiesAside(source) : undefined;
    const script = shortened?.script ?? source;
    this.#bodies = shortened?.bodies ?? NO_BODIES;
    this.#unconfirmed = new Set(this.#bodies.keys());
    const within = this.#spend(script === source ? work : parsingWork(script));
    const start = { ...setting, scope: { folders: setting.scope.folders, variables } };
    const { folders } = within ? this.#node(unbash.parse(script), start).scope : setting.scope;
    if (this.#unconfirmed.size > 0) doubt(this.#shell, TOO_LONG);
    [this.#assignments, this.#bodies, this.#unconfirmed] = [outer, outerBodies, outerUnconfirmed];
    return { folders, variables: setting.scope.variables };
  };

  words(words: readonly Word[], setting: Setting): Outcome {
    // Each word may be resolved against each folder.
    const folders = setting.scope.folders.reduce((sum, folder) => sum + 1 + textOf(folder).length / 100, 0);
    // Its input may be searched as code.
    const input = textOf(setting.input ?? "").length / 200;
    const work = words.reduce((sum, word) => sum + folders * (1 + textOf(word).length / 200), input);
    return this.#spend(work)
      ? runWords(this.#shell, words.map(withoutReturn), setting, this.script)
      : { scope: setting.scope, output: ANY_WORDS };
  }

  #spend(work: number): boolean {
    this.#work += work;
    if (this.#work > MOST_WORK) doubt(this.#shell, TOO_LONG);
    return this.#work <= MOST_WORK;
  }

  #node(node: unbash.SyntaxNode, setting: Setting): Outcome {
    const { scope } = setting;
    const unchanged = { scope, output: ANY_WORDS };
    if (!this.#spend(1)) return unchanged;
    switch (node.type) {
      case "Script":
        if (node.errors !== undefined && node.errors.length > 0) doubt(this.#shell, DOES_NOT_PARSE);
        if (setting.depth > DEEPEST) doubt(this.#shell, TOO_DEEP);
        // The parser goes over a script's text again for each script around it, so its length is work too.
        else if (this.#spend((node.end - node.pos) / 100)) {
          return this.#sequence(node.commands, { ...setting, depth: setting.depth + 1 });
        }
        return unchanged;
      case "CompoundList":
        return this.#sequence(node.commands, setting);
      case "Statement":
        return node.background === true
          ? { ...this.#node(node.command, setting), scope }
          : this.#node(node.command, setting);
      case "Command":
        return this.#command(node, setting);
      case "AndOr":
        return { scope: this.#chain(node, setting), output: ANY_WORDS };
      case "Pipeline": {
        let last: Outcome | undefined;
        for (const command of node.commands)
          last = this.#node(command, { ...setting, input: last?.output ?? setting.input });
        return last !== undefined && node.commands.length === 1 ? last : unchanged;
      }
      case "Redirected":
        return this.#node(node.command, { ...setting, input: this.#redirect(node.redirects, setting) });
      case "BraceGroup":
        return this.#node(node.body, setting);
      case "For":
        return { scope: this.#loop(node, setting), output: ANY_WORDS };
      case "Subshell":
      case "CommandExpansion":
      case "ProcessSubstitution":
      case "ArithmeticCommandExpansion": {
        const body = node.type === "Subshell" ? node.body : node.script;
        const input = node.type === "ProcessSubstitution" && node.operator === ">" ? ANY_WORDS : setting.input;
        if (body === undefined) doubt(this.#shell, DOES_NOT_PARSE);
        else this.#node(body, { ...setting, input });
        return unchanged;
      }
      default: {
        let after = scope;
        unbash.forEachChild(node, (child) => {
          after = either(after, this.#node(child, { ...setting, scope: after }).scope);
        });
        return { scope: after, output: ANY_WORDS };
      }
    }
  }

  /** After `cd x;` the next command runs whether or not the `cd` worked, so both folders count. */
  #sequence(statements: readonly unbash.Statement[], setting: Setting): Outcome {
    let outcome: Outcome = { scope: setting.scope, output: "" };
    let scope = setting.scope;
    for (const statement of statements) {
      outcome = this.#node(statement, { ...setting, scope });
      const { folders } = endsInExit(statement) ? outcome.scope : either(scope, outcome.scope);
      scope = { folders, variables: outcome.scope.variables };
    }
    return statements.length === 1 ? outcome : { scope, output: ANY_WORDS };
  }

  #chain({ commands, operators }: unbash.AndOr, setting: Setting): Scope {
    let succeeded = setting.scope;
    /** Wherever the chain may have stopped. */
    let anywhere = setting.scope;
    for (const [at, command] of commands.entries()) {
      const isFallback = operators[at - 1] === "||";
      const { scope } = this.#node(command, { ...setting, scope: isFallback ? anywhere : succeeded });
      if (isFallback && isExit(command)) anywhere = { ...anywhere, folders: succeeded.folders };
      else {
        anywhere = either(at === 0 ? { ...anywhere, variables: scope.variables } : anywhere, scope);
        succeeded = isFallback ? anywhere : scope;
      }
    }
    return anywhere;
  }

  #loop({ name, wordlist, body }: unbash.For, setting: Setting): Scope {
    const around = this.#surroundings(setting);
    const values = wordlist?.flatMap((word) => expandWord(word, around)) ?? [];
    const turns = values.length === 0 || values.length > MOST_LOOP_TURNS ? [ANY_WORDS] : values;
    let { scope } = setting;
    for (const value of turns) {
      scope = either(scope, this.#node(body, { ...setting, scope: assign(scope, name.value, value) }).scope);
    }
    return scope;
  }

  #command(node: unbash.Command, setting: Setting): Outcome {
    const around = this.#surroundings(setting);
    const words: Word[] = [];
    let { scope } = setting;
    const keeps = node.name === undefined || /^(export|local|readonly)$/.test(node.name.value);
    for (const part of [...node.prefix, node.name, ...node.suffix]) {
      if (part?.type === "Word") {
        for (const word of expandWord(part, around)) words.push(word);
      } else if (part?.type === "Assignment") {
        const value = this.#assigned(part, around);
        words.push(joinWords([`${part.name}=`, value], ""));
        if (keeps) scope = assign(scope, part.name, value);
      }
    }
    const input = this.#redirect(node.redirects, setting);
    return this.words(words, { ...setting, scope, input });
  }

  #assigned(assignment: unbash.Assignment, around: Surroundings): Word {
    const { value, append, index } = assignment;
    if (value.type === "Word" && append !== true && index === undefined) return wholeWord(value, around);
    around.search(assignment);
    return ANY_WORDS;
  }

  /** Takes note of the files, and gives the standard input that results. */
  #redirect(redirects: readonly unbash.Redirection[], setting: Setting): Word | undefined {
    let { input } = setting;
    for (const redirect of redirects) {
      const around = this.#surroundings(setting);
      if (redirect.type === "HereDoc") {
        input = this.#hereDocument(redirect, around);
      } else if (redirect.type === "HereString") {
        input = redirect.target === undefined ? "" : wholeWord(redirect.target, around);
      } else {
        for (const target of redirect.target === undefined ? [] : expandWord(redirect.target, around)) {
          if (redirect.operator.endsWith("&") && /^(\d+-?|-)$/.test(textOf(target))) continue;
          this.#shell.redirections.push({ target, folders: setting.scope.folders, writes: redirect.operator !== "<" });
          if (redirect.operator === "<") input = target === "/dev/null" ? undefined : ANY_WORDS;
        }
      }
    }
    return input;
  }

  #hereDocument({ body, delimiter }: unbash.HereDoc, around: Surroundings): Word {
    if (body.parts !== undefined) return expandText(body.parts, around);
    const quoted = delimiter?.quoted === true;
    const setAside = this.#bodies.get(body.text);
    if (setAside !== undefined && (quoted || !setAside.isActive)) this.#unconfirmed.delete(body.text);
    const text = setAside?.text ?? body.text;
    if (quoted) return text;
    if (!this.#spend(text.length / 200)) return ANY_WORDS;
    const unescaped = text.replace(/\\\n|\\([$`\\])/g, "$1");
    return setAside !== undefined && text.includes("$") ? new RuntimeWord(unescaped, false, true) : unescaped;
  }

  #surroundings(setting: Setting): Surroundings {
    return {
      variable: (name) => this.#variable(name, setting.scope),
      substitute: (script) => {
        if (script === undefined) doubt(this.#shell, DOES_NOT_PARSE);
        if (script === undefined) return ANY_WORDS;
        const { output } = this.#node(script, setting);
        if (isPwd(script)) return this.#variable("PWD", setting.scope) ?? output;
        return typeof output === "string" ? output.trimEnd() : output;
      },
      search: (node) => {
        if (node.type === "ProcessSubstitution") this.#node(node, setting);
        else unbash.forEachChild(node, (child) => this.#node(child, setting));
      },
    };
  }

  /** A value is trusted only if the script sets the variable in one place, which has surely run. */
  #variable(name: string, { variables, folders }: Scope): Word | undefined {
    const value = variables.get(name);
    if (value === undefined && name !== "HOME" && name !== "PWD") return undefined;
    if (this.#assignments.count(name) > (value === undefined ? 0 : 1)) return undefined;
    if (value !== undefined) {
      const splitsAsUsual = this.#assignments.count("IFS") === 0;
      return splitsAsUsual && this.#spend(textOf(value).length / 100) ? value : undefined;
    }
    if (name === "HOME") return "~";
    return folders.length === 1 ? folders[0] || "." : undefined;
  }
}

/** Bash keeps the carriage return of a Windows line ending in the last word, but other shells do not. */
function withoutReturn(word: Word): Word {
  return typeof word === "string" && word.endsWith("\r") ? word.slice(0, -1) : word;
}

function wholeWord(word: unbash.Word, around: Surroundings): Word {
  return word.parts === undefined ? word.value : expandText(word.parts, around);
}

function isExit(node: unbash.SyntaxNode | undefined): boolean {
  return node?.type === "Command" && node.name?.value === "exit";
}

/** `cd x || exit`: what follows runs only if the `cd` worked. */
function endsInExit({ command }: unbash.Statement): boolean {
  return command.type === "AndOr" && command.operators.at(-1) === "||" && isExit(command.commands.at(-1));
}

function isPwd({ commands }: unbash.ParsedScript): boolean {
  const command = commands[0]?.command;
  return commands.length === 1 && command?.type === "Command" && command.name?.value === "pwd";
}
