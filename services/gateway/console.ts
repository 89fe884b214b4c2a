import { join } from "node:path";
import { fastifyStatic } from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { PACKAGE_ROOT } from "#core/package-root";

const CONSOLE_FOLDER = join(PACKAGE_ROOT, "dist", "console");

/** The console shows what agents wrote, which is hostile: nothing inline runs, and nothing is sent anywhere else. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const PAGE_HEADERS = {
  "content-security-policy": CONTENT_SECURITY_POLICY,
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

/** Serves the console's files at `/`. */
export function serveConsole(app: FastifyInstance, root: string = CONSOLE_FOLDER): void {
  app.register((scope, _options, done) => {
    scope.addHook("onRequest", (_request, reply, next) => {
      reply.headers(PAGE_HEADERS);
      next();
    });
    scope.register(fastifyStatic, { root, dotfiles: "ignore", suppressWarning: true });
    done();
  });
}
