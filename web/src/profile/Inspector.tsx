import { range } from "d3-array";
import { useState } from "preact/hooks";
import { Code } from "../ui/Code";
import { Button } from "../ui/controls";
import { count, percent } from "../ui/format";
import { type Edge, type FunctionRow, type Place, rowsOf } from "./data";
import { Marks, Prose } from "./parts";
import { briefName, callsOf, type Profile, placeName, samePlace } from "./profile";

/** Shows the selection beside every view: the line, its function, and that function's callers and callees. */
export function Inspector({ profile, showSource }: { profile: Profile; showSource?: () => void }) {
  const { function: f, place } = profile.selection.value;
  return (
    <aside class="inspector" aria-label="Selection">
      {f && <FunctionFacts profile={profile} f={f} />}
      {place && <LineFacts profile={profile} place={place} showSource={showSource} />}
      {f && <Neighbours profile={profile} f={f} title="Callers" near="callee" far="caller" />}
      {f && <Neighbours profile={profile} f={f} title="Callees" near="caller" far="callee" />}
    </aside>
  );
}

function FunctionFacts({ profile, f }: { profile: Profile; f: FunctionRow }) {
  const facts = [
    ["Total", profile.amount(f.cumulative), percent(profile.fraction(f.cumulative))],
    ["Own", profile.amount(f.own), percent(profile.fraction(f.own))],
  ];
  if (!profile.data.uncounted) {
    facts.push(["Calls", count(f.calls), f.calls === f.primitive ? "" : `${count(f.primitive)} primitive`]);
  }
  return (
    <section>
      <h2 title={f.name}>{briefName(f)}</h2>
      <p class="muted" title={f.file}>
        {placeName(f) || "built in"}
      </p>
      <dl class="facts">
        {facts.map(([name, value, note]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
            <dd class="muted">{note}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function LineFacts({ profile, place, showSource }: { profile: Profile; place: Place; showSource?: () => void }) {
  const line = profile.line(place);
  const text = profile.quote(place);
  const advice = profile.rows(profile.data.advice).filter((item) => samePlace(item, place));
  return (
    <section>
      <h3>
        <span class="grow">Line {place.line}</span>
        <Marks line={line} />
        {line && !profile.data.flat && <span class="muted">{profile.amountAndShare(line.time)}</span>}
      </h3>
      {text && <Code file={place.file} text={text} />}
      {advice.map(({ text }) => (
        <p class="warning" key={text}>
          <Prose text={text} />
        </p>
      ))}
      {showSource && <Button onClick={showSource}>Show in source</Button>}
    </section>
  );
}

interface NeighboursProps {
  profile: Profile;
  f: FunctionRow;
  title: string;
  near: "caller" | "callee";
  far: "caller" | "callee";
}

const firstNeighbours = 12;
const moreNeighbours = 200;

function Neighbours({ profile, f, title, near, far }: NeighboursProps) {
  const [expanded, setExpanded] = useState({ f, limit: firstNeighbours });
  const limit = expanded.f === f ? expanded.limit : firstNeighbours;
  const { data } = profile;
  const at = profile.functions.indexOf(f);
  const indices = range(data.edges[near].length).filter((i) => data.edges[near][i] === at);
  const edges = rowsOf(data.edges, indices).sort((a, b) => b.cumulative - a.cumulative);
  const item = (edge: Edge) => {
    const other = profile.function(edge[far]);
    const share = percent(Math.min(1, edge.cumulative / Math.max(f.cumulative, 1)));
    return (
      <li key={edge[far]}>
        <button
          type="button"
          class="neighbour"
          style={{ "--share": share }}
          title={`${other.name} ${placeName(other)}`}
          onClick={() => profile.selectFunction(other)}
        >
          <span class="cut grow">{briefName(other)}</span>
          {!data.uncounted && <span class="muted">{callsOf(edge)}×</span>}
          <span>
            {data.edgesEstimated && "~"}
            {profile.amount(edge.cumulative)}
          </span>
        </button>
      </li>
    );
  };
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {edges.length === 0 && <p class="muted">None</p>}
      <ul>{edges.slice(0, limit).map(item)}</ul>
      {edges.length > limit && (
        <Button onClick={() => setExpanded({ f, limit: limit + moreNeighbours })}>
          {count(edges.length - limit)} more
        </Button>
      )}
    </section>
  );
}
