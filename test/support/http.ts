export interface Answer {
  status: number;
  headers: Headers;
  text: string;
  /** The parsed JSON; undefined for any other content. */
  // oxlint-disable-next-line typescript/no-explicit-any -- tests read answers without declaring their types
  body: any;
}

type HeaderValues = Record<string, string>;

/** Calls the HTTP API with one key. A string or bytes go as they are, any other body as JSON. No status throws. */
export class Http {
  readonly url: string;
  readonly key: string | undefined;

  constructor(url: string, key?: string) {
    this.url = url;
    this.key = key;
  }

  get(path: string, headers?: HeaderValues): Promise<Answer> {
    return this.send("GET", path, undefined, headers);
  }

  post(path: string, body: unknown = {}, headers?: HeaderValues): Promise<Answer> {
    return this.send("POST", path, body, headers);
  }

  put(path: string, body: unknown, headers?: HeaderValues): Promise<Answer> {
    return this.send("PUT", path, body, headers);
  }

  patch(path: string, body: unknown, headers?: HeaderValues): Promise<Answer> {
    return this.send("PATCH", path, body, headers);
  }

  delete(path: string, headers?: HeaderValues): Promise<Answer> {
    return this.send("DELETE", path, undefined, headers);
  }

  async send(method: string, path: string, body?: unknown, headers: HeaderValues = {}): Promise<Answer> {
    const sent = new Headers();
    if (this.key !== undefined) sent.set("authorization", `Bearer ${this.key}`);
    if (body !== undefined) sent.set("content-type", "application/json");
    for (const [name, value] of Object.entries(headers)) sent.set(name, value);
    const raw = typeof body === "string" || body instanceof Uint8Array;
    const response = await fetch(this.url + path, { method, headers: sent, body: raw ? body : JSON.stringify(body) });
    const text = await response.text();
    const isJson = /[/+]json\b/.test(response.headers.get("content-type") ?? "") && text !== "";
    const parsed: unknown = isJson ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, body: parsed };
  }
}
