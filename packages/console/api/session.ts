import type { DescMethod } from "@bufbuild/protobuf";
import { createContext, use } from "react";
import { mayCall } from "#api/routes";
import { AccessService } from "#proto/access";
import type { Caller } from "#proto/common";
import { call, failedWith, publicRoute, send } from "./call.ts";
import { queries, SESSION_KEY } from "./queries.ts";

const PATH = "/v1/console/session";

export const CallerContext = createContext<Caller | undefined>(undefined);

/** Whether the person who is signed in may call a method. The route's own roles say so. */
export function useMay(): (method: DescMethod) => boolean {
  const caller = use(CallerContext);
  return (method) => caller !== undefined && mayCall(caller.role, publicRoute(method));
}

/** Null when nobody is signed in. */
export function findCaller(): Promise<Caller | null> {
  return call(AccessService.method.getCaller, {}).catch((error: unknown) => {
    if (failedWith(error, "unauthenticated")) return null;
    throw error;
  });
}

/** The gateway answers with a cookie that scripts cannot read. The key is kept nowhere here. */
export async function signIn(proof: { key: string } | { code: string }): Promise<void> {
  await send(PATH, { method: "POST", body: JSON.stringify(proof) });
  become(await findCaller());
}

export async function signOut(): Promise<void> {
  await send(PATH, { method: "DELETE" });
  become(null);
}

/** Nothing that was read for one key is shown to the next. */
function become(caller: Caller | null): void {
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0] });
  queries.setQueryData(SESSION_KEY, caller);
}
