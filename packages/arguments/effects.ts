import { type Known, Unjudged } from "#core/variables";
import { LONGEST_PATH, hostOf, mailAddresses, resolvePath } from "./location.ts";
import { type Word, textOf } from "./word.ts";

/** Many short paths below one long folder would otherwise take far more memory than the action itself. */
const MOST_CHARACTERS = 8_000_000;
const TOO_MANY = new Unjudged("the action has too many paths to follow");

/** The files that an action touches. */
export class FileEffects {
  readonly paths = new Set<Known<string>>();
  readonly named = new Set<Known<string>>();
  readonly written = new Set<Known<string>>();
  #characters = 0;

  /** A word that only may be a path is left out of `paths`, lest a rule on paths allow `kubectl delete pods`. */
  add(folders: readonly Word[], path: Word, writes: boolean, isSurelyPath: boolean = true): void {
    if (path === "") return;
    for (const folder of folders) {
      this.#characters += textOf(folder).length + textOf(path).length;
      if (this.#characters > MOST_CHARACTERS) {
        for (const set of [this.paths, this.named, this.written]) set.add(TOO_MANY);
        return;
      }
      const resolved = resolvePath(folder, path);
      const text = textOf(resolved);
      if (/^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/.test(text)) continue;
      if (isSurelyPath) this.paths.add(resolved);
      if (text.length > LONGEST_PATH) continue;
      this.named.add(text);
      if (writes) this.written.add(text);
    }
  }
}

/** Where an action reaches, and whether it takes data there. */
export class NetworkEffects {
  readonly hosts = new Set<Known<string>>();
  readonly recipients = new Set<string>();
  outbound: Known<boolean> = false;
  sendsData: Known<boolean> = false;

  /** Without an address, the destination is one that the tool or program knows by itself. */
  reach(address: Word | undefined, sendsData: boolean): void {
    if (address !== undefined) this.hosts.add(hostOf(address));
    this.outbound = true;
    if (sendsData) this.sendsData = true;
  }

  /** The `ana@example.org` of `ssh ana@example.org` reads like a mail address, and is as little a leak. */
  logIn(address: Word, sendsData: boolean): void {
    if (/^[^/]+@/.test(textOf(address))) this.recipients.add(textOf(address).toLowerCase());
    this.reach(address, sendsData);
  }

  mail(text: string): void {
    for (const address of mailAddresses(text)) {
      this.recipients.add(address);
      this.reach(address.slice(address.lastIndexOf("@") + 1), true);
    }
  }

  doubt(cause: Unjudged): void {
    this.hosts.add(cause);
    this.outbound ||= cause;
    this.sendsData ||= cause;
  }
}
