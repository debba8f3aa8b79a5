import { useEffect, useRef, useState } from "preact/hooks";
import { FigureView } from "../figures/FigureView";
import type { Hub } from "../figures/hub";
import { baseName, count } from "../ui/format";
import { ChangePlot, type Point } from "./ChangePlot";
import { Action, Adder, answerOf, Hint, type PanelProps, Sign, usePaused } from "./parts";
import type { Recorder, Session } from "./session";

/** A value as a probe shows it. An array has a figure, which is pinned in the hub under that name. */
interface Picture {
  text: string;
  figure?: string;
}

/** What has been recorded, with the picture of one round. */
interface Recording extends Picture {
  line: number;
  rounds: number;
  round: number;
  /** The loop's variable in that round, such as `i = 7`. */
  counter?: string;
  /** Only one round in so many is kept. */
  stride: number;
  changes: Point[];
  problem?: string;
}

/** The milliseconds between two looks at a recording that grows, and between two frames that are played. */
const pollTime = 250;
const frameTime = 80;

type Props = PanelProps & { hub?: Hub };

/** Draws some values at each stop, or records them in every round of a loop. */
export function Probes({ session, hub }: Props) {
  const probes = session.probes.value;
  return (
    <div class="debug-probes">
      {probes.length === 0 && (
        <Hint>
          A probe draws an array at each stop, or records it in every iteration without stopping. Right-click a name in
          the program, or press the dot beside a variable.
        </Hint>
      )}
      {probes.map((expression) => (
        <Probe key={expression} session={session} hub={hub} expression={expression} />
      ))}
      <Adder label="Add a probe" onAdd={(text) => session.addProbe(text)} />
    </div>
  );
}

/** Follows a recording at a round, or else at its latest. It has one request out at a time, so a drag drops the stale ones. */
function useRecording(session: Session, recorder: Recorder | undefined, round: number | undefined) {
  const [recording, setRecording] = useState<Recording>();
  const { current: asking } = useRef({ isOut: false, next: undefined as object | undefined });
  const [state, revision] = [session.state.value, session.revision.value];
  useEffect(() => {
    if (!recorder || !session.debugging.value) return setRecording(undefined);
    const ask = async () => {
      asking.next = { expression: recorder.expression, round };
      while (!asking.isOut && asking.next) {
        const request = session.request<Recording>("blazar.recording", asking.next);
        [asking.isOut, asking.next] = [true, undefined];
        setRecording((await answerOf(request)).body);
        asking.isOut = false;
      }
    };
    void ask();
    const timer = state === "running" ? setInterval(ask, pollTime) : undefined;
    return () => clearInterval(timer);
  }, [recorder, round, state, revision]);
  return recorder && recording;
}

function Probe({ session, hub, expression }: Props & { expression: string }) {
  const recorder = session.recorders.value.find((r) => r.expression === expression);
  const [round, setRound] = useState<number>();
  const recording = useRecording(session, recorder, round);
  const recorded = recording?.round ? recording : undefined;
  const frame = session.frame.value;
  const live = usePaused(
    session,
    async () => recorded ?? session.request<Picture>("blazar.probe", { expression, frameId: frame?.id }),
    [Boolean(recorded)],
  );
  const picture = recorded ?? live.body;
  const problem = recording?.problem ?? (recorded ? undefined : live.problem);
  const toggleRecording = () => {
    setRound(undefined);
    if (recorder) session.stopRecording(expression);
    else if (frame) session.record(expression, frame.path, frame.line);
  };
  const waitsFor = recorder ? "It records" : "It draws at each stop";
  return (
    <section class={`debug-probe ${picture?.figure ? "drawn" : ""}`} aria-label={`Probe of ${expression}`}>
      <header>
        <code class="cut">{expression}</code>
        <span class="cut muted grow" title={picture?.text}>
          {[picture?.figure && picture.text, recorded?.counter].filter(Boolean).join(" · ")}
        </span>
        <button
          type="button"
          class="button"
          aria-pressed={Boolean(recorder)}
          disabled={!recorder && !frame}
          title={
            recorder
              ? `It is taken at ${baseName(recorder.path)}:${recording?.line || recorder.line}. Press to drop the recording.`
              : "Keep its value in every iteration of the loop that the program is paused in"
          }
          onClick={toggleRecording}
        >
          <Sign name="probe" />
          Record
        </button>
        <Action
          sign="close"
          label={`Remove the probe of ${expression}`}
          onClick={() => session.removeProbe(expression)}
        />
      </header>
      {problem && <p class="debug-error">{problem}</p>}
      {picture?.figure ? (
        <div class="debug-figure">{hub && <FigureView hub={hub} id={picture.figure} />}</div>
      ) : (
        picture && <output>{picture.text}</output>
      )}
      {!picture && !problem && (
        <Hint>{session.isLive ? "Waiting for the program." : `${waitsFor} when you debug.`}</Hint>
      )}
      {recorded && <Scrubber recording={recorded} round={round} onRound={setRound} />}
    </section>
  );
}

interface ScrubberProps {
  recording: Recording;
  /** Is undefined while it follows the latest. */
  round: number | undefined;
  onRound: (round: number | undefined) => void;
}

function Scrubber({ recording, round, onRound }: ScrubberProps) {
  const { rounds, stride, changes, figure } = recording;
  const [isPlaying, setPlaying] = useState(false);
  const go = (to: number) => onRound(to >= rounds ? undefined : Math.max(to, 1));
  const drag = (to: number) => {
    setPlaying(false);
    go(to);
  };
  useEffect(() => {
    if (!isPlaying) return;
    const timer = setTimeout(() => (round ? go(round + stride) : setPlaying(false)), frameTime);
    return () => clearTimeout(timer);
  }, [isPlaying, round]);
  const play = () => {
    if (!round) go(1);
    setPlaying(!isPlaying);
  };
  const lastStep = Math.ceil((rounds - 1) / stride);
  return (
    <>
      <div class="debug-scrubber">
        <Action sign={isPlaying ? "pause" : "play"} label={isPlaying ? "Hold" : "Play"} onClick={play} />
        <input
          type="range"
          aria-label="Iteration"
          aria-valuetext={`${recording.round} of ${rounds}`}
          min={0}
          max={lastStep}
          value={round ? Math.round((round - 1) / stride) : lastStep}
          onInput={({ currentTarget }) => drag(1 + stride * currentTarget.valueAsNumber)}
        />
        <output title={stride > 1 ? `To bound its memory, the recording keeps one iteration in ${stride}` : undefined}>
          Iteration {count(recording.round)} of {count(rounds)}
          {stride > 1 && <span class="muted"> · 1 in {count(stride)} kept</span>}
        </output>
      </div>
      <ChangePlot points={changes} rounds={rounds} round={recording.round} isChange={Boolean(figure)} onRound={drag} />
    </>
  );
}
