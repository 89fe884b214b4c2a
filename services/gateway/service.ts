import type { AddressInfo } from "node:net";
import { fastify, type FastifyInstance } from "fastify";
import { openApiDocument } from "#api/openapi";
import { publicMethods } from "#api/routes";
import { LIMITS } from "#core/limits";
import type { Service, Started } from "#runtime/service";
import { requiredSetting } from "#runtime/settings";
import { serveConsole } from "./console.ts";
import { drain } from "./drain.ts";
import { serveHealth } from "./health.ts";
import { answerBrokenRequest, answerErrors, sendJson, sendProblem } from "./problems.ts";
import { serveMethods } from "./routes.ts";
import { Sessions } from "./session.ts";
import { serveSignIn } from "./sign-in.ts";

/** Time enough to send the largest body over a slow link. It does not bound the wait for an answer. */
const RECEIVE_TIMEOUT_MS = 60_000;
/** Node's own bound on a request's head, so that a long name is refused by its field's rule and not as "no route". */
const MAX_PATH_LENGTH = 16_384;

export async function startGateway(service: Service): Promise<Started> {
  const app = createApp(service);
  await app.listen({
    host: process.env["INTERLOCK_HOST"] || "127.0.0.1",
    port: Number(requiredSetting("INTERLOCK_PORT")),
  });
  service.onStop(() => drain(app.server, () => service.bus.giveUp("the gateway is stopping")));
  return { port: (app.server.address() as AddressInfo).port };
}

function createApp(service: Service): FastifyInstance {
  const app = fastify({
    bodyLimit: LIMITS.requestBytes,
    requestTimeout: RECEIVE_TIMEOUT_MS,
    routerOptions: { maxParamLength: MAX_PATH_LENGTH, ignoreTrailingSlash: true },
    clientErrorHandler: answerBrokenRequest,
    frameworkErrors: (error, _request, reply) => sendProblem(reply, error),
  });
  // The route says what its body is. `curl -d` calls JSON a form, and is understood all the same.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  app.addHook("onRequest", ({ headers }, _reply, done) => {
    // Fastify would refuse a type that is empty or misspelt before it came to our parser.
    if (headers["content-type"] !== undefined) headers["content-type"] = "application/octet-stream";
    done();
  });
  app.addHook("onSend", (_request, reply, payload, done) => {
    if (service.stopping.aborted) reply.header("connection", "close");
    done(null, payload);
  });

  // Every replica has this password, so each can open the cookies of the others.
  const sessions = new Sessions(requiredSetting("NATS_PASSWORD"));
  answerErrors(app, service.log);
  serveMethods(app, service, sessions);
  serveSignIn(app, service, sessions);
  serveHealth(app, service);
  let description: string | undefined;
  app.get("/openapi.json", (_request, reply) => {
    sendJson(reply, 200, (description ??= JSON.stringify(openApiDocument(publicMethods()))));
  });
  serveConsole(app);
  return app;
}
