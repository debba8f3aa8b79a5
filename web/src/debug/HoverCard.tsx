import { render } from "preact";
import { answerOf } from "./parts";
import type { Session } from "./session";

/** A small picture of an array: a PNG file as an address, or else the points of a line from 0 to 1. */
interface Thumbnail {
  image?: string;
  line?: number[];
}

/** Returns a card that shows the value of an expression in the paused program, if it has one. */
export async function hoverCard(session: Session, expression: string): Promise<HTMLElement | undefined> {
  const { body: shown } = await answerOf(session.evaluate(expression, "hover"));
  if (!shown) return undefined;
  const { variablesReference } = shown;
  const thumbnail = await answerOf(session.request<Thumbnail>("blazar.thumbnail", { variablesReference }));
  const { image, line } = thumbnail.body ?? {};
  const [heading, ...rest] = shown.value.split("\n");
  const card = document.createElement("div");
  card.className = "debug-card";
  render(
    <>
      <pre>
        <b>{expression}</b> = {heading}
      </pre>
      {image && <img src={image} alt={`Thumbnail of ${expression}`} />}
      {line && (
        <svg viewBox={`0 0 ${line.length - 1} 1`} preserveAspectRatio="none" role="img">
          <title>{`Thumbnail of ${expression}`}</title>
          <polyline points={line.map((y, x) => `${x},${1 - y}`).join(" ")} />
        </svg>
      )}
      {rest.length > 0 && (!image || rest.length <= 12) && <pre class="muted">{rest.join("\n")}</pre>}
    </>,
    card,
  );
  return card;
}
