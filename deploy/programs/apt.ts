import { mkdir, mkdtemp, chmod, rename, rm, writeFile } from "node:fs/promises";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { glob } from "tinyglobby";
import { InterlockError } from "#core/errors";
import { run } from "./run.ts";

/** Shows a browser the machine's fonts and those unpacked with it; a bare machine has none of its own. */
export const FONTS_FILE = "fonts.conf";
const FONTS = `<fontconfig>
  <dir>/usr/share/fonts</dir>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
`;

/**
 * Unpacks a package, and those of its dependencies that the machine lacks, into `target`. It needs no root, installs
 * nothing and starts no system service; apt checks the archive's signatures as usual. With `suite`, the package comes
 * from that Debian release instead of the machine's own, and alone, since newer libraries would not suit this machine.
 */
export async function unpack(name: string, target: string, suite?: string): Promise<void> {
  // Readable by all whatever the umask, since the account that runs a server may not be the one that fetched it.
  if (await mkdir(dirname(target), { recursive: true })) await chmod(dirname(target), 0o755);
  const work = await mkdtemp(`${target}.partial-`);
  try {
    const [lists, archives, root] = [join(work, "lists"), join(work, "archives"), join(work, "root")];
    for (const folder of [lists, archives]) await mkdir(join(folder, "partial"), { recursive: true });
    const settings = [`Dir::State::Lists=${lists}`, `Dir::Cache=${work}`, "Debug::NoLocking=1"];
    if (suite !== undefined) {
      const sources = join(work, "sources.list");
      await writeFile(sources, `deb ${await debianMirror()} ${suite} main\n`);
      settings.push(`Dir::Etc::SourceList=${sources}`, "Dir::Etc::SourceParts=-");
    }
    const apt = (...args: string[]): Promise<unknown> =>
      run("apt-get", [...settings.flatMap((setting) => ["-o", setting]), "-qq", ...args], { cwd: archives });

    // One unreachable third-party source fails the update, yet the package may well be in another.
    await apt("update").catch(() => undefined);
    if (suite === undefined) await apt("install", "--download-only", "--no-install-recommends", "--reinstall", name);
    else await apt("download", name);
    for (const deb of await glob("*.deb", { cwd: archives, absolute: true })) await run("dpkg", ["-x", deb, root]);

    await writeFile(join(root, FONTS_FILE), FONTS);
    await chmod(root, 0o755);
    await rename(root, target).catch((error: unknown) => {
      // Another checkout may have finished the same download first.
      if (!existsSync(target)) throw error;
    });
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

async function debianMirror(): Promise<string> {
  const { stdout } = await run("apt-get", ["indextargets", "--no-release-info", "--format", "$(REPO_URI)"]);
  const mirror = stdout.split("\n").find((uri) => /\/debian\/?$/.test(uri));
  if (mirror === undefined) throw new InterlockError("unavailable", "apt has no Debian mirror among its sources");
  return mirror;
}

/** Installs a package for the whole machine. Needs root. */
export async function install(name: string): Promise<void> {
  const options = { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  await run("apt-get", ["-qq", "update"], options).catch(() => undefined);
  await run("apt-get", ["-qq", "install", "--no-install-recommends", name], options);
}
