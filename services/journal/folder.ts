import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { link, mkdir, open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Checkpoint } from "#audit/checkpoint";
import { parseOrNull } from "#audit/export-lines";

const CHECKPOINTS = ".checkpoints.jsonl";
/** Replicas that share the folder append out of order, by a line or two. This holds some fifty. */
const TAIL_BYTES = 16 * 1024;

/** INTERLOCK_JOURNAL_DIR: what the journal keeps out of the database's reach. Replicas may share one. */
export class Folder {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  async names(): Promise<string[]> {
    await mkdir(this.path, { recursive: true, mode: 0o700 });
    return readdir(this.path);
  }

  read(name: string): Promise<string | undefined> {
    return readFile(join(this.path, name), "utf8").catch(unless("ENOENT"));
  }

  /** Nobody sees half of the file. Without `replace`, one that is there already stays. */
  async write(name: string, text: string | AsyncIterable<string>, { replace }: { replace: boolean }): Promise<void> {
    const partial = join(this.path, `${randomUUID()}.partial`);
    await writeFile(partial, text, { mode: 0o600, flush: true });
    await (replace ? rename : link)(partial, join(this.path, name)).catch(unless("EEXIST"));
    await rm(partial, { force: true });
    const folder = await open(this.path);
    await folder.sync().finally(() => folder.close());
  }

  remove(name: string): Promise<void> {
    return rm(join(this.path, name), { force: true });
  }

  async orgs(): Promise<string[]> {
    return (await this.names()).filter((name) => name.endsWith(CHECKPOINTS)).map((name) => name.split(".")[0] ?? "");
  }

  /** The line break comes first, so that a line torn by a power cut does not take the next one with it. */
  async append(checkpoint: Checkpoint): Promise<void> {
    const options = { flag: "a", mode: 0o600, flush: true };
    await writeFile(this.#fileOf(checkpoint.org), `\n${JSON.stringify(checkpoint)}`, options);
  }

  async latest(org: string): Promise<Checkpoint | undefined> {
    const file = await open(this.#fileOf(org)).catch(unless("ENOENT"));
    if (file === undefined) return undefined;
    try {
      const position = Math.max(0, (await file.stat()).size - TAIL_BYTES);
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(TAIL_BYTES), { position });
      const checkpoints = buffer.toString("utf8", 0, bytesRead).split("\n").flatMap(checkpointIn);
      return checkpoints.sort((a, b) => a.sequence - b.sequence).at(-1);
    } finally {
      await file.close();
    }
  }

  /** In the order written, a thousand at a time. */
  async *checkpoints(org: string): AsyncGenerator<Checkpoint[]> {
    if ((await this.latest(org)) === undefined) return;
    const input = createReadStream(this.#fileOf(org));
    try {
      const batch: Checkpoint[] = [];
      for await (const line of createInterface({ input })) {
        if (batch.push(...checkpointIn(line)) === 1000) yield batch.splice(0);
      }
      yield batch;
    } finally {
      input.destroy();
    }
  }

  /** Keeps the checkpoints as they were under another name, and goes on with those that `keep` returns. */
  async retire(org: string, label: string, keep: (batch: Checkpoint[]) => Promise<Checkpoint[]>): Promise<void> {
    await link(this.#fileOf(org), join(this.path, `${org}.before-${label}.jsonl`)).catch(unless("EEXIST"));
    async function* lines(batches: AsyncIterable<Checkpoint[]>): AsyncGenerator<string> {
      for await (const batch of batches) yield (await keep(batch)).map((kept) => `\n${JSON.stringify(kept)}`).join("");
    }
    await this.write(org + CHECKPOINTS, lines(this.checkpoints(org)), { replace: true });
  }

  #fileOf(org: string): string {
    return join(this.path, encodeURIComponent(org) + CHECKPOINTS);
  }
}

function checkpointIn(line: string): Checkpoint[] {
  const checkpoint = line.startsWith("{") ? (parseOrNull(line) as Checkpoint | null) : null;
  return checkpoint === null ? [] : [checkpoint];
}

function unless(code: string): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (error.code !== code) throw error;
  };
}
