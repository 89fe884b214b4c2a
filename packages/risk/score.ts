import { RISK_LEVELS, type RiskLevel } from "#core/vocabulary";

/** The four levels share the scale evenly, and a declared level starts an agent at the bottom of its band. */
const BAND = 25;

export function declaredPoints(declared: string | undefined): number {
  return Math.max(0, RISK_LEVELS.indexOf(declared as RiskLevel)) * BAND;
}

/** From 0 to 100. */
export function riskScore(declared: string | undefined, conductPoints: number): number {
  return Math.min(100, Math.round(declaredPoints(declared) + conductPoints));
}

export function riskLevel(score: number): RiskLevel {
  return RISK_LEVELS[Math.floor(score / BAND)] ?? "critical";
}
