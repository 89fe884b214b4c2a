import { type DescMethod, type DescService, getOption, hasOption } from "@bufbuild/protobuf";
import { InterlockError } from "#core/errors";
import { AccessService } from "#proto/access";
import { ApprovalService } from "#proto/approvals";
import { AgentService } from "#proto/agent";
import { AgentSessionListService, AgentSessionService } from "#proto/agent_session";
import { AuditService } from "#proto/audit";
import type { Caller } from "#proto/common";
import { CostService } from "#proto/cost";
import { DecisionService } from "#proto/decision";
import { FirewallService } from "#proto/firewall";
import { IncidentService } from "#proto/incident";
import { type Route, route as routeOption } from "#proto/options";
import { ReplayService } from "#proto/replay";
import { PolicyService, RuleService } from "#proto/rules";

/** Every protobuf service that has public methods. */
export const PUBLIC_SERVICES: readonly DescService[] = [
  // One a line, in the order of the API's documentation.
  DecisionService,
  RuleService,
  PolicyService,
  ReplayService,
  FirewallService,
  ApprovalService,
  AgentService,
  IncidentService,
  CostService,
  AgentSessionService,
  AgentSessionListService,
  AuditService,
  AccessService,
];

export interface PublicMethod {
  method: DescMethod;
  route: Route;
}

const routes = new WeakMap<DescMethod, Route | undefined>();

/** Undefined for a method that only services call. */
export function routeOf(method: DescMethod): Route | undefined {
  if (!routes.has(method))
    routes.set(method, hasOption(method, routeOption) ? getOption(method, routeOption) : undefined);
  return routes.get(method);
}

export function publicMethods(): PublicMethod[] {
  return PUBLIC_SERVICES.flatMap((service) => service.methods).flatMap((method) => {
    const route = routeOf(method);
    return route === undefined ? [] : [{ method, route }];
  });
}

export function mayCall(role: string, route: Route): boolean {
  return role === "admin" || route.roles.includes(role);
}

export function authorize(caller: Caller, route: Route): void {
  if (mayCall(caller.role, route)) return;
  const allowed = ["admin", ...route.roles].join(", ");
  throw new InterlockError(
    "forbidden",
    `a key of role ${caller.role} cannot ${route.http}; these roles can: ${allowed}`,
  );
}
