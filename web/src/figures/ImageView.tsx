import { pointer } from "d3-selection";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Size } from "../ui/hooks";
import { Placement } from "./camera";
import { useWatch } from "./hub";
import { Levels } from "./Levels";
import { paintPixels } from "./paint";
import {
  brief,
  NumberBox,
  Slider,
  save,
  stretch,
  Tool,
  TraceLayer,
  useLegend,
  type ViewProps,
  ZoomTools,
} from "./parts";
import type { Answer, Area, Cut, Pair, Shape, Tone } from "./scene";
import { clamp, devicePixels, type Move, useStage } from "./stage";

/** Returns the nearest slice that a volume has. It starts in the middle. */
function within(shape: Shape, { axis, index }: Cut = { axis: 2, index: shape[2] >> 1 }): Cut {
  return { axis, index: clamp(Math.round(index), 0, (shape[axis] as number) - 1) };
}

function sizeOf(shape: Shape, cut?: Cut): Size {
  const [height, width] = shape.toSpliced(cut?.axis ?? 2, 1) as Pair;
  return { width, height };
}

function PixelLayer({ pixels, placement }: { pixels: Answer<"pixels">; placement: Placement }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => paintPixels(canvas.current as HTMLCanvasElement, pixels), [pixels]);
  const [left, top, right, bottom] = pixels.area;
  const style = stretch(pixels.size, placement.place(left, top), placement.place(right, bottom));
  return <canvas ref={canvas} class="fig-pixels" style={style} />;
}

function Slices({ shape, cut, setCut }: { shape: Shape; cut: Cut; setCut: (cut: Cut) => void }) {
  const last = (shape[cut.axis] as number) - 1;
  const setIndex = (index: number) => setCut({ ...cut, index });
  const setAxis = (axis: number) => setCut({ axis, index: (shape[axis] as number) >> 1 });
  return (
    <div class="fig-slices">
      <select
        aria-label="Slices along"
        value={cut.axis}
        onChange={(event) => setAxis(Number(event.currentTarget.value))}
      >
        {["[k, :, :]", "[:, k, :]", "[:, :, k]"].map((name, axis) => (
          <option key={name} value={axis}>
            {name}
          </option>
        ))}
      </select>
      <Slider label="Slice" limits={[0, last]} step={1} value={cut.index} onSlide={setIndex} />
      <NumberBox label="Slice number" text={String(cut.index)} onEnter={setIndex} />
    </div>
  );
}

/** Shows an image, of which it has only the pixels in sight, at the screen's resolution. */
export function ImageView({ hub, figure, shape }: ViewProps & { shape: Shape }) {
  const link = hub.link(figure.link);
  const [chosen, setTone] = useState<Tone>({ exposure: 0 });
  const [showLevels, setShowLevels] = useState(false);
  const slice = shape[2] > 1 && !figure.colour ? within(shape, link.cut.value) : undefined;
  const tone = { ...chosen, cut: figure.colour ? chosen.cut : slice };
  const setCut = (cut: Cut) => {
    link.cut.value = within(shape, cut);
  };
  const image = sizeOf(shape, tone.cut);

  const element = useRef<HTMLDivElement>(null);
  const move = (step: Move) => {
    link.camera.value = new Placement(stage, image, link.camera.value).moved(step);
  };
  const fit = () => {
    link.camera.value = undefined;
  };
  const actualSize = () => stage.zoomBy(1 / (placement.scale * devicePixelRatio));
  const download = () => save(hub, figure, "png", { figure: figure.id, ...tone, hidden: legend.hidden });
  const stage = useStage(element, move, {
    0: fit,
    1: actualSize,
    l: () => setShowLevels(!showLevels),
    s: download,
    "[": () => slice && setCut({ ...slice, index: slice.index - 1 }),
    "]": () => slice && setCut({ ...slice, index: slice.index + 1 }),
  });
  const placement: Placement = new Placement(stage, image, link.camera.value);

  const [left, top, right, bottom] = placement.sight;
  const area: Area = [Math.floor(left), Math.floor(top), Math.ceil(right), Math.ceil(bottom)];
  const sizeOnScreen = ([x0, y0, x1, y1]: Area) =>
    [x1 - x0, y1 - y0].map((n) => devicePixels(n * placement.scale)) as Pair;
  const pixels = useWatch(hub, "pixels", stage.shown && { figure: figure.id, area, size: sizeOnScreen(area), ...tone });

  // A series counts from the middle of the first pixel.
  const legend = useLegend(figure);
  const overlay = { x: [left - 0.5, right - 0.5] as Pair, y: [top - 0.5, bottom - 0.5] as Pair, hidden: legend.hidden };
  const size = sizeOnScreen(placement.sight);
  const traces = useWatch(hub, "traces", stage.shown && figure.hasSeries && { figure: figure.id, ...overlay, size });

  const point = stage.hover && placement.pixelAt(stage.hover);
  const reading = useWatch(hub, "value", point && { figure: figure.id, point, cut: tone.cut });
  const choose = (event: MouseEvent) => {
    const indices = placement.pixelAt(pointer(event, element.current))?.toReversed();
    const [row, column] = (tone.cut ? indices?.toSpliced(tone.cut.axis, 0, tone.cut.index) : indices) ?? [];
    if (indices) hub.post({ target: figure.id, row, column });
  };

  return (
    <>
      <div class="fig-body">
        {figure.yLabel && <p class="fig-y-label cut">{figure.yLabel}</p>}
        {/* biome-ignore lint/a11y/useKeyWithClickEvents: a pixel can only be pointed at */}
        <div
          ref={element}
          class="fig-stage fig-image"
          role="img"
          aria-label={figure.title || "Image"}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys that zoom and pan
          tabIndex={0}
          onClick={choose}
        >
          {pixels && <PixelLayer pixels={pixels} placement={placement} />}
          {traces && figure.hasSeries && (
            <TraceLayer traces={traces} place={(x, y) => placement.place(x + 0.5, y + 0.5)} dark={false} />
          )}
        </div>
        {!showLevels && legend.element}
        {showLevels && <Levels hub={hub} figure={figure} tone={tone} setTone={setTone} />}
      </div>
      {figure.xLabel && <p class="fig-x-label cut">{figure.xLabel}</p>}
      {slice && <Slices shape={shape} cut={slice} setCut={setCut} />}
      <div class="fig-bar">
        <output class="fig-reading cut grow" aria-label="Value" aria-live="off">
          {point && reading && hub.connection.value === "open" ? (
            <>
              [{reading.indices.join(", ")}] <strong>{reading.values.join("  ")}</strong>
            </>
          ) : (
            shape.slice(0, shape[2] > 1 ? 3 : 2).join(" × ")
          )}
        </output>
        <div class="fig-tools">
          <ZoomTools zoomBy={stage.zoomBy} fit={fit}>
            <Tool label="Actual size" shortcut="1" onClick={actualSize}>
              <span class="fig-zoom">{brief(100 * placement.scale * devicePixelRatio, 3)}%</span>
            </Tool>
          </ZoomTools>
          <Tool
            label="Levels"
            icon="levels"
            shortcut="l"
            pressed={showLevels}
            onClick={() => setShowLevels(!showLevels)}
          />
          <Tool label="Save as PNG" icon="save" shortcut="s" onClick={download} />
        </div>
      </div>
    </>
  );
}
