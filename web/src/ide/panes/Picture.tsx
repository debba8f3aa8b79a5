import { useLayoutEffect, useMemo } from "preact/hooks";
import { FigureView } from "../../figures/FigureView";
import { Hub } from "../../figures/hub";
import { Empty } from "../../ui/controls";

/** An image file, or a stack, with the zoom, values and levels of any figure. */
export function Picture({ path }: { path: string }) {
  const hub = useMemo(() => new Hub(`picture/?${new URLSearchParams({ path })}`), [path]);
  useLayoutEffect(() => () => hub.close(), [hub]);
  if (hub.figures.value.size > 0) {
    return (
      <div class="picture">
        <FigureView hub={hub} id="picture" />
      </div>
    );
  }
  const problem = hub.failure.value || (hub.connection.value === "closed" && `${path} cannot be opened.`);
  return problem ? <Empty title="This file cannot be shown">{problem}</Empty> : <p class="hint">Reading {path}…</p>;
}
