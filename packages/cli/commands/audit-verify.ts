import { open, rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { keyringOf } from "#audit/checkpoint";
import { InterlockError } from "#core/errors";
import { AuditService, type Verification, VerificationSchema } from "#proto/audit";
import { readText } from "../input.ts";
import { answerNo, type JsonOption, print } from "../output.ts";
import { withProgress } from "../progress.ts";
import { call } from "../remote.ts";
import { visible } from "../terminal.ts";

const { verifyJournal, exportJournal } = AuditService.method;
const CHUNK_BYTES = 256 * 1024;

export async function verify(options: JsonOption & { file?: string; key?: string }): Promise<void> {
  const { file, key } = options;
  if ((file === undefined) !== (key === undefined)) {
    throw new InterlockError(
      "invalid",
      "--file and --key go together: an export proves nothing without the public key",
    );
  }
  const verification = await (file !== undefined && key !== undefined ? verifyFile(file, key) : verifyLive());
  print(options, VerificationSchema, verification, describe);
  if (!verification.ok) answerNo();
}

export async function exportTo({ output }: { output?: string }): Promise<void> {
  if (output === undefined) {
    const write = (advance: Advance): Promise<void> => pipeline(parts(advance), process.stdout, { end: false });
    return process.stdout.isTTY ? write(() => {}) : withProgress("Exporting", write);
  }
  // An export that fails half way must not take the place of a whole one.
  const partial = `${output}.${process.pid}.partial`;
  try {
    const file = await open(partial, "w", 0o600);
    await withProgress("Exporting", (advance) => pipeline(parts(advance), file.createWriteStream()));
    await rename(partial, output);
  } catch (error) {
    await rm(partial, { force: true });
    throw fileError(`write ${output}`, error);
  }
}

type Advance = (done: number, total: number) => void;

async function* parts(advance: Advance): AsyncGenerator<string> {
  for (let asked = call(exportJournal, {}); ;) {
    const { text, cursor, through, head, sealed } = await asked;
    if (cursor !== undefined) (asked = call(exportJournal, { cursor })).catch(() => {});
    yield text;
    advance(Number(through), Number(head));
    if (cursor !== undefined) continue;
    if (sealed) return;
    process.stderr.write(
      "The export has no seal: the chain does not extend its last checkpoint. Run `audit verify`.\n",
    );
    return answerNo();
  }
}

function verifyLive(): Promise<Verification> {
  return withProgress("Verifying", async (advance) => {
    for (let after = 0n; ;) {
      const step = await call(verifyJournal, { after });
      if (step.done) return step;
      advance(Number((after = step.through)), Number(step.head));
    }
  });
}

async function verifyFile(path: string, key: string): Promise<Verification> {
  const keys = keyringOf(key.includes("-----BEGIN") ? key : await readText(key));
  if (keys.size === 0)
    throw new InterlockError("invalid", "--key: must be what `interlock audit key` prints, or a file of it");
  const [{ verifyExport }, { verificationOf }] = await Promise.all([
    import("#audit/verify-export"),
    import("#audit/report"),
  ]);
  try {
    const file = path === "-" ? undefined : await open(path);
    const size = (await file?.stat())?.size ?? 0;
    const stream = file?.createReadStream({ highWaterMark: CHUNK_BYTES }) ?? process.stdin;
    return await withProgress("Verifying", async (advance) => {
      async function* counted(): AsyncGenerator<Buffer> {
        let read = 0;
        for await (const chunk of stream as AsyncIterable<Buffer>) {
          yield chunk;
          if (size > 0) advance((read += chunk.length), size);
        }
      }
      return verificationOf(await verifyExport(counted(), keys));
    });
  } catch (error) {
    throw fileError(`read ${path}`, error);
  }
}

function fileError(what: string, error: unknown): unknown {
  const { syscall, code } = error as NodeJS.ErrnoException;
  return syscall === undefined ? error : new InterlockError("invalid", `cannot ${what} (${code})`);
}

function describe({ fault, through, signedThrough, checkpointsReach }: Verification): string {
  const reach = `Checkpoints reach record ${checkpointsReach}`;
  if (fault !== undefined) {
    const matched = `the records match them through record ${signedThrough}`;
    return `Verification FAILED at record ${fault.sequence}: ${visible(fault.problem)}.\n${reach}; ${matched}.`;
  }
  const unsigned = through > signedThrough ? `; the ${through - signedThrough} after it are not signed yet` : "";
  return `Verified ${through} records.\nCheckpoints reach record ${signedThrough}${unsigned}.`;
}
