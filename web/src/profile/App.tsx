import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { HelpButton, Tabs, ThemeButton } from "../ui/controls";
import { useKeys } from "../ui/hooks";
import { ChosenView, viewNames } from "./ChosenView";
import { Inspector } from "./Inspector";
import type { Profile } from "./profile";

const keys: [string, string][] = [
  ["1 8", "Go to the first view, up to the last"],
  ["/", "Search the functions"],
  ["↑ ↓ ← →", "Move in a table or a call tree; pan the graph or the timeline"],
  ["Enter", "Show the selected row in the source"],
  ["n p", "Go to the next or previous hottest line of the source"],
  ["+ - 0", "Zoom in, zoom out, show everything"],
  ["t", "Change the theme"],
];

const viewInAddress = () => viewNames.find((name) => `#${name.toLowerCase()}` === location.hash) ?? "Summary";

/** The whole page. The view is in its address, so that the browser's Back and Reload work. */
export function App({ profile }: { profile: Profile }) {
  const [current, setCurrent] = useState(viewInAddress);
  const panel = useRef<HTMLElement>(null);
  const searching = useRef(false);
  const show = (name: string) => {
    location.hash = name.toLowerCase();
    setCurrent(viewInAddress());
  };
  const focus = () => {
    panel.current
      ?.querySelector<HTMLElement>(searching.current ? "input" : "[tabindex='0']")
      ?.focus({ preventScroll: true });
    searching.current = false;
  };
  useKeys({
    "/": () => {
      searching.current = true;
      if (current === "Functions") focus();
      else show("Functions");
    },
  });
  useLayoutEffect(() => {
    const follow = () => setCurrent(viewInAddress());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  // Each new view takes the keyboard, unless the tabs have it. One that waits for its data does so when that comes.
  useLayoutEffect(() => {
    const take = () => {
      if (searching.current || !document.activeElement?.matches("[role=tab]:focus-visible")) focus();
    };
    const observer = new MutationObserver(() => panel.current?.contains(document.activeElement) || take());
    if (panel.current) observer.observe(panel.current, { childList: true });
    take();
    return () => observer.disconnect();
  }, [current]);

  const props = { profile, showSource: () => show("Source") };
  return (
    <div class="app">
      <header>
        <div class="title">
          <strong>Blazar</strong>
          <h1 class="cut grow" title={profile.data.command}>
            {profile.data.command}
          </h1>
          <ThemeButton />
          <HelpButton keys={keys} />
        </div>
        <Tabs names={viewNames} current={current} onChoose={show} />
      </header>
      <main ref={panel} aria-label={current}>
        <ChosenView name={current} {...props} />
      </main>
      <Inspector profile={profile} showSource={current === "Source" ? undefined : props.showSource} />
    </div>
  );
}
