import { SingleBar } from "cli-progress";

/** Runs `work` under a progress bar on standard error, which shows only on a terminal and is gone afterwards. */
export async function withProgress<Result>(
  label: string,
  work: (advance: (done: number, total: number) => void) => Promise<Result>,
): Promise<Result> {
  const format = `${label} {bar} {percentage}%, {eta_formatted} left`;
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true });
  bar.start(1, 0);
  try {
    return await work((done, total) => {
      bar.setTotal(Math.max(1, total));
      bar.update(done);
    });
  } finally {
    bar.stop();
  }
}
