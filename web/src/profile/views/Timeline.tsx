import { max, sum } from "d3-array";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Empty, showTip, Tip, ZoomButtons } from "../../ui/controls";
import { counted, duration } from "../../ui/format";
import { onKeys, useSize, useZoom } from "../../ui/hooks";
import { theme } from "../../ui/theme";
import { placeName, type ViewProps } from "../profile";
import { axisHeight, drawTimeline, kindColours, spanAt, trackHeight } from "./timeline-canvas";

export function Timeline(props: ViewProps) {
  const { profile } = props;
  if (profile.data.timeline.length > 0) return <Tracks {...props} />;
  return (
    <Empty title="This profile has no timeline">
      {profile.foreign
        ? "Python's and Go's profilers do not record when things happened."
        : "Nothing ran for long enough to be drawn."}
    </Empty>
  );
}

/** The shortest stretch that can fill the view, in nanoseconds. */
const closestZoom = 1000;

function Tracks({ profile, showSource }: ViewProps) {
  const { timeline } = profile.data;
  const tracks = useMemo(() => timeline.map((track) => profile.rows(track.spans)), [profile, timeline]);
  const length = useMemo(
    () => Math.max(closestZoom, max(tracks.flat(), (span) => span.start + span.length) ?? 0),
    [tracks],
  );
  const kinds = useMemo(() => new Set(timeline.flatMap((track) => track.spans.kind.values)), [timeline]);
  const area = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width } = useSize(area);
  const { transform, behaviour, keys, scaleBy, moveTo } = useZoom(area, 1, length / closestZoom);
  const height = axisHeight + tracks.length * trackHeight;
  behaviour.translateExtent([
    [0, 0],
    [width, height],
  ]);
  const pixelsPerNanosecond = (transform.k * width) / length;
  const stretch = { start: -transform.x / pixelsPerNanosecond, pixelsPerNanosecond, width };
  useLayoutEffect(() => {
    if (canvas.current && width > 0)
      drawTimeline(canvas.current, tracks, stretch, (span) => profile.coversSelection(span));
  }, [tracks, width, transform, profile.selection.value, theme.value]);

  const under = (event: MouseEvent) =>
    spanAt(tracks[Math.floor((event.offsetY - axisHeight) / trackHeight)] ?? [], stretch, event.offsetX);
  const hover = (event: MouseEvent) => {
    const span = under(event);
    showTip(
      event,
      span && [
        span.name || span.kind,
        placeName(span),
        `${duration(span.length)} of ${span.kind}, from ${duration(span.start)}`,
      ],
    );
  };
  const choose = (event: MouseEvent) => {
    const span = under(event);
    if (span) profile.selectPlace(span);
  };
  const fit = () => moveTo(0, 0, 1);
  const dropped = sum(timeline, (track) => track.dropped);
  return (
    <>
      <div class="toolbar">
        <span class="grow">
          {[...kindColours]
            .filter(([kind]) => kinds.has(kind))
            .map(([kind, colour]) => (
              <span key={kind} class="swatch" style={{ "--swatch": colour }}>
                {kind}
              </span>
            ))}
        </span>
        <output class="muted">{duration(Math.round(length / transform.k))} in view</output>
        <ZoomButtons scaleBy={scaleBy} fit={fit} />
      </div>
      <div class="timeline">
        <ul style={{ paddingTop: `${axisHeight}px`, lineHeight: `${trackHeight}px` }}>
          {timeline.map(({ name }) => (
            <li key={name} class="cut" title={name} style={{ height: `${trackHeight}px` }}>
              {name}
            </li>
          ))}
        </ul>
        <div
          class="pans"
          ref={area}
          role="application"
          aria-label="Timeline"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: an application takes the keyboard
          tabIndex={0}
          style={{ height: `${height}px` }}
          onKeyDown={onKeys({ ...keys, 0: fit })}
        >
          <canvas
            ref={canvas}
            onPointerMove={hover}
            onPointerLeave={() => showTip()}
            onClick={choose}
            onDblClick={showSource}
          />
        </div>
      </div>
      <p class="note">
        Scroll to zoom and drag to pan. The work of the selected line or function is underlined.
        {dropped > 0 && ` There was no room for ${counted(dropped, "later span")}; the other views count them.`}
      </p>
      <Tip />
    </>
  );
}
