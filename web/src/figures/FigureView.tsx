import "./figure.css";
import { Boundary } from "../ui/controls";
import type { Hub } from "./hub";
import { ImageView } from "./ImageView";
import { PlotView } from "./PlotView";
import type { TilePart } from "./scene";

interface Props {
  hub: Hub;
  /** That of a figure in a window, or the name of a pinned one. */
  id: string;
  /** Says that the title stands elsewhere. */
  untitled?: boolean;
}

/** An image or a plot, which fills its box. */
export function FigureView({ hub, id, untitled }: Props) {
  const figure = hub.figures.value.get(id);
  if (!figure) return <div class="fig-figure" />;
  const props = { hub, figure };
  return (
    <figure class="fig-figure">
      {figure.title && !untitled && (
        <figcaption class="cut" title={figure.title}>
          {figure.title}
        </figcaption>
      )}
      <Boundary key={id}>
        {figure.shape ? <ImageView {...props} shape={figure.shape} /> : <PlotView {...props} />}
      </Boundary>
    </figure>
  );
}

/** The figures of a display, each in its place. */
export function Tiles({ hub, tiles = [], untitled }: { hub: Hub; tiles?: TilePart[]; untitled?: boolean }) {
  const percent = (share: number) => `${100 * share}%`;
  return (
    <div class="fig-tiles">
      {tiles.length === 0 && <p class="muted">Nothing has been drawn here yet</p>}
      {tiles.map(({ rows, columns, index, figure }) => (
        <div
          key={figure}
          style={{
            left: percent((index % columns) / columns),
            top: percent(Math.floor(index / columns) / rows),
            width: percent(1 / columns),
            height: percent(1 / rows),
          }}
        >
          <FigureView hub={hub} id={figure} untitled={untitled} />
        </div>
      ))}
    </div>
  );
}
