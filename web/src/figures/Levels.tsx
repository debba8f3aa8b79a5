import { Button } from "../ui/controls";
import { useWatch } from "./hub";
import { brief, NumberBox, Slider, type ViewProps } from "./parts";
import type { Pair, Tone } from "./scene";

const mostStops = 10;

/** The outline of a histogram in a box of bins by 1. Square roots keep the rare values visible. */
function outline(counts: number[], most: number): string {
  return `M0 1${counts.map((count) => `V${(1 - Math.sqrt(count / most)).toFixed(3)}h1`).join("")}V1z`;
}

/** The histogram of an image, with the controls that map its values to light. */
export function Levels({ hub, figure, tone, setTone }: ViewProps & { tone: Tone; setTone: (tone: Tone) => void }) {
  const histogram = useWatch(hub, "histogram", { figure: figure.id, cut: tone.cut });
  if (!histogram) return null;
  const { counts, span, extent, usual, type } = histogram;
  const range = tone.range ?? usual;
  const bins = counts[0]?.length ?? 1;
  const most = Math.max(1, ...counts.flat());
  const binOf = (x: number) => ((x - span[0]) / (span[1] - span[0] || 1)) * bins;
  const end = (label: string, which: 0 | 1) => {
    const set = (x: number) => setTone({ ...tone, range: range.with(which, x) as Pair });
    return (
      <>
        <span>{label}</span>
        <Slider label={label} limits={span} value={range[which]} onSlide={set} />
        <NumberBox label={`${label} value`} text={brief(range[which])} onEnter={set} />
      </>
    );
  };
  const expose = (exposure: number) => setTone({ ...tone, exposure });
  const channel = (index: number) => setTone({ ...tone, cut: index < 0 ? undefined : { axis: 2, index } });
  return (
    <section class="fig-levels" aria-label="Levels">
      <svg class="fig-histogram" viewBox={`0 0 ${bins} 1`} preserveAspectRatio="none" role="img" aria-label="Histogram">
        <rect x={binOf(Math.min(...range))} width={Math.abs(binOf(range[1]) - binOf(range[0]))} height="1" />
        {counts.map((bars, i) => (
          <path key={i} class={counts.length > 1 ? `fig-channel-${i}` : undefined} d={outline(bars, most)} />
        ))}
      </svg>
      <p class="muted">
        {type}, from {brief(extent[0])} to {brief(extent[1])}
      </p>
      {end("Black", 0)}
      {end("White", 1)}
      <span>Exposure</span>
      <Slider label="Exposure" limits={[-mostStops, mostStops]} step={0.1} value={tone.exposure} onSlide={expose} />
      <NumberBox label="Exposure in stops" text={brief(tone.exposure)} onEnter={expose} />
      <footer>
        {figure.colour && (
          <select
            aria-label="Channel"
            value={tone.cut?.index ?? -1}
            onChange={(event) => channel(Number(event.currentTarget.value))}
          >
            {["Colour", "Red", "Green", "Blue", "Alpha"].slice(0, 1 + (figure.shape?.[2] ?? 0)).map((name, i) => (
              <option key={name} value={i - 1}>
                {name}
              </option>
            ))}
          </select>
        )}
        <span class="grow" />
        <Button onClick={() => setTone({ ...tone, range: extent, exposure: 0 })}>Full range</Button>
        <Button onClick={() => setTone({ exposure: 0 })}>Reset</Button>
      </footer>
    </section>
  );
}
