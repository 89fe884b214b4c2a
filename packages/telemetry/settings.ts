const PROTOCOLS = ["http/protobuf", "http/json", "grpc"] as const;
const SAMPLER = /^(parentbased_)?(always_on|always_off|traceidratio)$/;
const PROMETHEUS_PORT = 9464;

export type Protocol = (typeof PROTOCOLS)[number];

export interface Sampling {
  /** Whether a caller's own choice stands. */
  followsCaller: boolean;
  /** The share of the other traces that is kept. */
  ratio: number;
}

/** What the standard `OTEL_*` variables turn on. The exporters read their own endpoints, headers and limits. */
export interface TelemetrySettings {
  traces: Protocol | undefined;
  metrics: Protocol | undefined;
  prometheus: { host: string; port: number } | undefined;
  sampling: Sampling;
  /** As the specification asks, a value that is not understood is reported and otherwise ignored. */
  warnings: string[];
}

export function telemetrySettings(env: NodeJS.ProcessEnv): TelemetrySettings {
  const warnings: string[] = [];
  const read = (name: string): string | undefined => env[`OTEL_${name}`]?.trim().toLowerCase() || undefined;
  const ignore = (name: string, expected: string): undefined =>
    void warnings.push(`OTEL_${name} is ignored: expected ${expected}`);

  const exportersOf = (signal: string, known: readonly string[]): string[] => {
    if (read("SDK_DISABLED") === "true") return [];
    // The specification's default is OTLP to localhost. Here nothing is sent to an address that nobody named.
    const hasEndpoint = read(`EXPORTER_OTLP_${signal}_ENDPOINT`) ?? read("EXPORTER_OTLP_ENDPOINT");
    const named = (read(`${signal}_EXPORTER`) ?? (hasEndpoint ? "otlp" : "none")).split(/\s*,\s*/);
    if (!named.every((name) => known.includes(name))) ignore(`${signal}_EXPORTER`, known.join(" or "));
    return named.includes("none") ? [] : named;
  };
  const protocolOf = (signal: string): Protocol => {
    const own = `EXPORTER_OTLP_${signal}_PROTOCOL`;
    const name = read(own) === undefined ? "EXPORTER_OTLP_PROTOCOL" : own;
    const given = read(name) ?? PROTOCOLS[0];
    return PROTOCOLS.find((protocol) => protocol === given) ?? ignore(name, PROTOCOLS.join(" or ")) ?? PROTOCOLS[0];
  };
  const numberOf = (name: string, expected: string, fits: (value: number) => boolean): number | undefined => {
    if (read(name) === undefined) return undefined;
    return fits(Number(read(name))) ? Number(read(name)) : ignore(name, expected);
  };
  const sampling = (): Sampling => {
    const [, parentBased, kind] = SAMPLER.exec(read("TRACES_SAMPLER") ?? "parentbased_always_on") ?? [];
    if (kind === undefined) ignore("TRACES_SAMPLER", "always_on, always_off or traceidratio, alone or parentbased_");
    const followsCaller = kind === undefined || parentBased !== undefined;
    if (kind !== "traceidratio") return { followsCaller, ratio: kind === "always_off" ? 0 : 1 };
    const ratio = numberOf("TRACES_SAMPLER_ARG", "a number from 0 to 1", (value) => value >= 0 && value <= 1);
    return { followsCaller, ratio: ratio ?? 1 };
  };
  const isPort = (value: number): boolean => Number.isInteger(value) && value > 0 && value < 65_536;

  const metrics = exportersOf("METRICS", ["otlp", "prometheus", "none"]);
  return {
    traces: exportersOf("TRACES", ["otlp", "none"]).includes("otlp") ? protocolOf("TRACES") : undefined,
    metrics: metrics.includes("otlp") ? protocolOf("METRICS") : undefined,
    prometheus: metrics.includes("prometheus")
      ? {
          host: read("EXPORTER_PROMETHEUS_HOST") ?? "127.0.0.1",
          port: numberOf("EXPORTER_PROMETHEUS_PORT", "a port from 1 to 65535", isPort) ?? PROMETHEUS_PORT,
        }
      : undefined,
    sampling: sampling(),
    warnings,
  };
}

/** For one of several processes that share an environment and a host: its own name, and the port `offset` further on. */
export function telemetryEnvironment(env: NodeJS.ProcessEnv, service: string, offset: number): NodeJS.ProcessEnv {
  const { prometheus } = telemetrySettings(env);
  return {
    OTEL_SERVICE_NAME: service,
    ...(prometheus !== undefined && { OTEL_EXPORTER_PROMETHEUS_PORT: String(prometheus.port + offset) }),
  };
}
