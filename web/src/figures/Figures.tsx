import "./windows.css";
import type { CSSProperties } from "preact";
import { useState } from "preact/hooks";
import { Empty } from "../ui/controls";
import { onKeys } from "../ui/hooks";
import { Tiles } from "./FigureView";
import { hasDisplay, Layout } from "./Form";
import type { Hub } from "./hub";
import { Tool } from "./parts";
import type { FormPart, WindowPart } from "./scene";

/** The sizes and places that a program asks for. windows.css grants them as far as there is room. */
const wishes = (form: FormPart): CSSProperties => ({
  "--width": `${form.width}px`,
  "--height": hasDisplay(form.root) ? `${form.height}px` : "0px",
  "--x": `${form.x}px`,
  "--y": `${form.y}px`,
});

interface WindowProps {
  hub: Hub;
  part: WindowPart;
  enlarged: boolean;
  enlarge: (name?: string) => void;
}

function Window({ hub, part: { name, form, tiles }, enlarged, enlarge }: WindowProps) {
  const [kind, number] = name.split("-");
  const plain = `${kind === "form" ? "Form" : "Figure"} ${Number(number)}`;
  const sole = tiles?.length === 1 && tiles[0]?.rows === 1 && tiles[0].columns === 1 ? tiles[0] : undefined;
  const title = form?.title || (sole && hub.figures.value.get(sole.figure)?.title);
  const toggle = () => enlarge(enlarged ? undefined : name);
  const keys = onKeys({ f: toggle, ...(enlarged && { Escape: toggle }) });
  const placed = form && !form.centred && (form.x !== 0 || form.y !== 0);
  return (
    <section
      class={`fig-window${enlarged ? " fig-enlarged" : ""}${placed ? " fig-placed" : ""}`}
      aria-label={title || plain}
      style={form && wishes(form)}
      onKeyDown={(event) => (event.target as Element).matches("input, select") || keys(event)}
    >
      <header>
        <h2 class="cut" title={title}>
          {title || plain}
        </h2>
        <span class="muted cut grow">{title && !form && plain}</span>
        <Tool
          label={enlarged ? "Restore" : "Enlarge"}
          icon={enlarged ? "restore" : "enlarge"}
          shortcut="f"
          onClick={toggle}
        />
        <Tool label="Close" icon="close" onClick={() => hub.closeWindow(name)} />
      </header>
      {form ? (
        <div class="fig-form">
          <Layout hub={hub} control={form.root} />
        </div>
      ) : (
        <Tiles hub={hub} tiles={tiles} untitled={Boolean(sole)} />
      )}
    </section>
  );
}

function NoWindows({ hub }: { hub: Hub }) {
  if (hub.connection.value === "opening") return null;
  return hub.connection.value === "open" && hub.stage.value === "running" ? (
    <Empty title="No figures are open">
      They appear here when the program calls <code>imshow</code>, <code>plot</code> or <code>form</code>.
    </Empty>
  ) : (
    <Empty title="No figures are open">The program has ended. Run it again to see them.</Empty>
  );
}

/** All the windows of a program. It fills its box. */
export function Figures({ hub }: { hub: Hub }) {
  const [enlarged, enlarge] = useState<string>();
  const windows = hub.windows.value;
  const group = (name: string, parts: WindowPart[]) =>
    parts.length > 0 && (
      <div class={name}>
        {parts.map((part) => (
          <Window key={part.name} hub={hub} part={part} enlarged={part.name === enlarged} enlarge={enlarge} />
        ))}
      </div>
    );
  const [forms, figures] = [windows.filter((part) => part.form), windows.filter((part) => !part.form)];
  // Forms that have only controls stand beside the figures that they steer.
  const beside = figures.length > 0 && !forms.some(({ form }) => form && hasDisplay(form.root));
  return (
    <div class={`fig-desk${hub.connection.value === "closed" ? " fig-gone" : ""}`}>
      <div class={`fig-windows${beside ? " fig-beside" : ""}`}>
        {windows.length === 0 && <NoWindows hub={hub} />}
        {group("fig-forms", forms)}
        {group("fig-grid", figures)}
      </div>
    </div>
  );
}
