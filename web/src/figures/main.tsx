import "../ui/ui.css";
import "./page.css";
import { render } from "preact";
import { HelpButton, ThemeButton } from "../ui/controls";
import { readPart } from "../ui/document";
import { Figures } from "./Figures";
import { Hub } from "./hub";
import type { Stage } from "./scene";

const keys: [string, string][] = [
  ["+ -", "Zoom the figure under the pointer, as the wheel does"],
  ["↑ ↓ ← →", "Pan, as dragging does"],
  ["0", "Show everything"],
  ["1", "Show an image at its actual size"],
  ["l", "Show the histogram, range and exposure"],
  ["[ ]", "Go to the previous or next slice of a volume"],
  ["s S", "Save as PNG; save a plot as SVG"],
  ["f", "Enlarge the window that was clicked last, or restore it"],
  ["t", "Change the theme"],
];

const stages: Record<Stage | "gone", [name: string, hint: string]> = {
  running: ["Running", "The program is running."],
  listening: ["Ready", "The program answers its controls until you close its windows or this tab."],
  finished: ["Finished", "Blazar ends when you close the windows or this tab."],
  failed: ["Failed", "Blazar ends when you close the windows or this tab."],
  gone: ["Disconnected", "Blazar has ended, or the tunnel to it is down."],
};

function Page({ hub, program }: { hub: Hub; program: string }) {
  const gone = hub.connection.value === "closed";
  const stage = gone ? "gone" : hub.stage.value;
  const [name, hint] = stages[stage];
  return (
    <>
      <header class="toolbar">
        <strong>Blazar</strong>
        <h1 class="cut">{program}</h1>
        <span class={`stage ${stage}`} role="status" title={hint}>
          {name}
        </span>
        <span class="grow" />
        <ThemeButton />
        <HelpButton keys={keys} />
      </header>
      {hub.failure.value && <pre role="alert">{hub.failure.value}</pre>}
      {gone && hub.windows.value.length > 0 && (
        <p class="notice">{hint} These are the last pictures. If it is still running, reload the page.</p>
      )}
      <main>
        <Figures hub={hub} />
      </main>
    </>
  );
}

const hub = new Hub("./");
const program = await readPart<string>("program");
const root = document.createElement("div");
root.className = "page";
document.body.prepend(root);
render(<Page hub={hub} program={program} />, root);
