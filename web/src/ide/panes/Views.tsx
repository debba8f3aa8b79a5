import { useLayoutEffect, useState } from "preact/hooks";
import { Probes } from "../../debug/panels";
import { Figures } from "../../figures/Figures";
import { Hub } from "../../figures/hub";
import { Boundary } from "../../ui/controls";
import { shown, sizes, viewTab } from "../layout";
import { runNumber, session } from "../runner";
import { PaneHead, Splitter } from "../widgets/Pane";
import { PaneTools } from "./Bottom";

/** The figures of the latest run. A program whose viewers have all left takes its windows as closed. */
function useHub(): Hub | undefined {
  const [hub, setHub] = useState<Hub>();
  const address = session.figuresUrl.value;
  useLayoutEffect(() => {
    const opened = address ? new Hub(address) : undefined;
    setHub(opened);
    return () => opened?.close();
  }, [address, runNumber.value]);
  return hub;
}

/** The pane of figures and probes. It stays connected to the program while it is hidden. */
export function Views() {
  const hub = useHub();
  if (!shown.views.value) return null;
  const counts = { Figures: hub?.windows.value.length, Probes: session.probes.value.length };
  const figures = hub ? (
    <Figures hub={hub} />
  ) : (
    <p class="hint">The images, plots and forms of a program appear here.</p>
  );
  return (
    <section class="pane views" aria-label="Figures and probes" style={{ "--size": sizes.views.value }}>
      <Splitter size={sizes.views} edge="left" />
      <PaneHead current={viewTab} names={["Figures", "Probes"]} counts={counts}>
        <PaneTools pane="views" />
      </PaneHead>
      <div class="pane-body" role="tabpanel">
        <Boundary key={`${viewTab.value} ${runNumber.value}`}>
          {viewTab.value === "Probes" ? <Probes session={session} hub={hub} /> : figures}
        </Boundary>
      </div>
    </section>
  );
}
