import { FirewallService } from "#proto/firewall";
import { runService } from "#runtime/service";
import { Scanner } from "./scanner.ts";

await runService("firewall", (service) => {
  const scanner = new Scanner((error) => service.log.error({ err: error }, "a scanning thread failed"));
  service.onStop(() => scanner.close());
  service.serve.internal(FirewallService.method.scanBatch, (request) => scanner.run("batch", request));
  service.serve.public(FirewallService.method.scan, (request) => scanner.run("report", request));
});
