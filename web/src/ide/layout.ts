// Which panes are shown, and how large.
import { signal } from "@preact/signals";
import { theme, toggleTheme } from "../ui/theme";
import { keep, recall, remember } from "./memory";

export const sideTab = signal<"Files" | "Debug">("Files");
export const bottomTab = signal<"Output" | "Console" | "Problems" | "Profile">("Output");
export const viewTab = signal<"Figures" | "Probes">("Figures");

export const shown = {
  side: remember("side", signal(true)),
  bottom: remember("bottom", signal(true)),
  views: signal(false),
};

/** Shares of the window's width or height. */
export const sizes = {
  side: remember("side size", signal(0.17)),
  bottom: remember("bottom size", signal(0.25)),
  profile: remember("profile size", signal(0.4)),
  views: remember("views size", signal(0.36)),
};

/** The pane that takes the room of the editor too. */
export const enlarged = signal<"bottom" | "views">();

export function showSide(tab: typeof sideTab.value): void {
  sideTab.value = tab;
  shown.side.value = true;
}

export function showBottom(tab: typeof bottomTab.value): void {
  bottomTab.value = tab;
  shown.bottom.value = true;
}

export function showViews(tab: typeof viewTab.value): void {
  viewTab.value = tab;
  shown.views.value = true;
}

export function togglePane(pane: keyof typeof shown): void {
  shown[pane].value = !shown[pane].value;
  if (enlarged.value === pane) enlarged.value = undefined;
}

/** Changes the theme for good. Until then it follows the system's. */
export function changeTheme(): void {
  toggleTheme();
  keep("theme", () => theme.value);
}

if ((recall("theme") ?? theme.value) !== theme.value) toggleTheme();
