import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { createServer as createHttp2Server } from "node:http2";
import type { AddressInfo, Server, Socket } from "node:net";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";

const GRPC_FRAME_BYTES = 5;

export interface ReceivedSpan {
  service: unknown;
  name: string;
  kind: number;
  traceId: string;
  id: string;
  parent: string;
  attributes: Record<string, unknown>;
}

export interface Export {
  signal: "traces" | "metrics";
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** An OTLP receiver on loopback. `spans` and `metricNames` read protobuf bodies, by the field numbers of OTLP 1. */
export class Receiver {
  readonly exports: Export[] = [];
  /** Takes requests and never answers them. */
  hangs = false;
  readonly #server: Server;
  readonly #sockets = new Set<Socket>();

  static async start({ grpc = false }: { grpc?: boolean } = {}): Promise<Receiver> {
    const receiver = new Receiver(grpc);
    await once(receiver.#server.listen(0, "127.0.0.1"), "listening");
    return receiver;
  }

  private constructor(grpc: boolean) {
    const take = (path: string | undefined, headers: IncomingHttpHeaders, body: Readable, reply: () => void): void => {
      const keep = (bytes: Buffer): void => {
        const signal = path?.includes("trace") ? "traces" : "metrics";
        this.exports.push({ signal, headers, body: bytes.subarray(grpc ? GRPC_FRAME_BYTES : 0) });
        if (!this.hangs) reply();
      };
      buffer(body).then(keep, () => {});
    };
    this.#server = grpc
      ? createHttp2Server((request, response) =>
          take(request.url, request.headers, request, () => {
            response.setHeader("content-type", "application/grpc");
            response.addTrailers({ "grpc-status": "0" });
            response.end(Buffer.alloc(GRPC_FRAME_BYTES));
          }),
        )
      : createServer((request, response) => take(request.url, request.headers, request, () => response.end()));
    this.#server.on("connection", (socket) => this.#sockets.add(socket));
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get spans(): ReceivedSpan[] {
    return this.#resources("traces").flatMap((group) => {
      const service = attributesOf(group.child(1), 1)["service.name"];
      return itemsOf(group).map((span) => ({
        service,
        traceId: span.text(1, "hex"),
        id: span.text(2, "hex"),
        parent: span.text(4, "hex"),
        name: span.text(5),
        kind: span.number(6) ?? 0,
        attributes: attributesOf(span, 9),
      }));
    });
  }

  get metricNames(): Set<string> {
    return new Set(this.#resources("metrics").flatMap((group) => itemsOf(group).map((metric) => metric.text(1))));
  }

  async close(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  #resources(signal: Export["signal"]): Fields[] {
    return this.exports.filter((sent) => sent.signal === signal).flatMap(({ body }) => new Fields(body).children(1));
  }
}

function itemsOf(resourceGroup: Fields): Fields[] {
  return resourceGroup.children(2).flatMap((scope) => scope.children(2));
}

function attributesOf(owner: Fields, field: number): Record<string, unknown> {
  return Object.fromEntries(
    owner.children(field).map((pair) => [pair.text(1), pair.child(2).number(3) ?? pair.child(2).text(1)]),
  );
}

/** One protobuf message, read without its schema. */
class Fields {
  readonly #bytes: [number, Uint8Array][] = [];
  readonly #numbers = new Map<number, number>();

  constructor(message: Uint8Array = new Uint8Array()) {
    for (const reader = new BinaryReader(message); reader.pos < reader.len;) {
      const [field, type] = reader.tag();
      if (type === WireType.LengthDelimited) this.#bytes.push([field, reader.bytes()]);
      else if (type === WireType.Varint) this.#numbers.set(field, Number(reader.int64()));
      else reader.skip(type);
    }
  }

  children(field: number): Fields[] {
    return this.#bytes.filter(([number]) => number === field).map(([, bytes]) => new Fields(bytes));
  }

  child(field: number): Fields {
    return this.children(field)[0] ?? new Fields();
  }

  text(field: number, encoding: BufferEncoding = "utf8"): string {
    return Buffer.from(this.#bytes.find(([number]) => number === field)?.[1] ?? []).toString(encoding);
  }

  number(field: number): number | undefined {
    return this.#numbers.get(field);
  }
}
