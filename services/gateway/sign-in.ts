import type { FastifyInstance } from "fastify";
import { readJson } from "#api/read-json";
import { validate } from "#api/validate";
import { writeJson } from "#api/write-json";
import { decodeText } from "#bus/wire";
import { InterlockError } from "#core/errors";
import { AccessService } from "#proto/access";
import { CallerSchema } from "#proto/common";
import { type SignIn, SignInSchema } from "#proto/session";
import type { Service } from "#runtime/service";
import { bodyOf } from "./admission.ts";
import { sendJson } from "./problems.ts";
import { refuseOtherPages, type Sessions } from "./session.ts";

const PATH = "/v1/console/session";
/** Anybody can send this body, so it is kept small. */
const MAX_BODY_BYTES = 4096;

/** Signs a browser in and out. */
export function serveSignIn(app: FastifyInstance, service: Service, sessions: Sessions): void {
  app.post(PATH, { bodyLimit: MAX_BODY_BYTES }, async (request, reply) => {
    refuseOtherPages(request);
    const signIn = readJson(SignInSchema, decodeText(bodyOf(request)));
    validate(SignInSchema, signIn);
    const key = await keyOf(signIn, service);
    const caller = await service.authenticator.authenticate(key);
    sessions.begin(reply, key);
    sendJson(reply, 200, writeJson(CallerSchema, caller));
    await reply;
  });
  app.delete(PATH, { bodyLimit: MAX_BODY_BYTES }, (request, reply) => {
    refuseOtherPages(request);
    sessions.end(reply);
    reply.code(204).send();
  });
}

async function keyOf({ key, code }: SignIn, { bus }: Service): Promise<string> {
  if ((key === undefined) === (code === undefined)) throw new InterlockError("invalid", "send either key or code");
  if (key !== undefined) return key.trim();
  return (await bus.call(AccessService.method.redeemSignInCode, { code })).key;
}
