import { useSyncExternalStore } from "react";

const STORED = "interlock-theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();

function isDark(): boolean {
  return (localStorage.getItem(STORED) ?? (system.matches ? "dark" : "light")) === "dark";
}

function apply(): void {
  document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
  for (const listener of listeners) listener();
}

/** Switching back to the system's own theme follows the system again. */
export function switchTheme(): void {
  const dark = !isDark();
  if (dark === system.matches) localStorage.removeItem(STORED);
  else localStorage.setItem(STORED, dark ? "dark" : "light");
  apply();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useDark(): boolean {
  return useSyncExternalStore(subscribe, isDark);
}

system.addEventListener("change", apply);
apply();
