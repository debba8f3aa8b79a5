import type { FunctionComponent } from "preact";
import { Boundary, Empty } from "../ui/controls";
import { withCalls } from "./parts";
import type { ViewProps } from "./profile";
import { Icicle, Sunburst } from "./views/CallTree";
import { Functions } from "./views/Functions";
import { Graph } from "./views/Graph";
import { Kernels } from "./views/Kernels";
import { Source } from "./views/Source";
import { Summary } from "./views/Summary";
import { Timeline } from "./views/Timeline";

const views = {
  Summary,
  Source,
  Functions,
  Icicle: withCalls(Icicle),
  Sunburst: withCalls(Sunburst),
  Graph: withCalls(Graph),
  Kernels,
  Timeline,
};

export type ViewName = keyof typeof views;
export const viewNames = Object.keys(views) as ViewName[];

/** One view of a profile, or why there is nothing to show. */
export function ChosenView({ name, ...props }: ViewProps & { name: ViewName }) {
  const View: FunctionComponent<ViewProps> = views[name];
  return (
    <Boundary key={name}>
      {props.profile.functions.length > 0 ? (
        <View {...props} />
      ) : (
        <Empty title="Nothing was measured">
          The run ended before the first call or sample. {props.profile.data.ending}
        </Empty>
      )}
    </Boundary>
  );
}
