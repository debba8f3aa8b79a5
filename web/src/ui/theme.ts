import { computed, effect, signal } from "@preact/signals";

export type Theme = "light" | "dark";

const system = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(system.matches);
const chosen = signal<Theme>();

/** The system's theme, until the user picks the other. */
export const theme = computed<Theme>(() => chosen.value ?? (systemIsDark.value ? "dark" : "light"));

export function toggleTheme(): void {
  chosen.value = theme.value === "dark" ? "light" : "dark";
}

system.addEventListener("change", () => {
  systemIsDark.value = system.matches;
});
effect(() => {
  document.documentElement.style.colorScheme = theme.value;
});
