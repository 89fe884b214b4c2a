import { unpack } from "#core/packed";
import { encodeScans } from "#detectors/batch";
import { scanJson } from "#detectors/scan";
import { FirewallService } from "#proto/firewall";
import { runService } from "#runtime/service";

await runService("firewall", ({ serve }) => {
  serve.internal(FirewallService.method.scanBatch, ({ params }) => encodeScans(unpack(params).map(scanJson)));
});
