import { Console } from "../../debug/panels";
import { Prose } from "../../profile/parts";
import { Boundary } from "../../ui/controls";
import { commands } from "../commands";
import { problems } from "../editor/language";
import { bottomTab, enlarged, sizes, togglePane } from "../layout";
import { profile, session } from "../runner";
import { openFile } from "../tabs";
import { Tool } from "../widgets/Icon";
import { PaneHead, Splitter } from "../widgets/Pane";
import { clearOutput, Output } from "./Output";
import { ProfileViews } from "./ProfileViews";
import { CommandTool } from "./Toolbar";

const mostProblems = 500;

function Problems() {
  if (problems.value.length === 0) return <p class="hint">The open files have no errors or warnings.</p>;
  return (
    <ul class="problems">
      {problems.value.slice(0, mostProblems).map(({ path, line, column, severity, message }, i) => (
        <li key={i}>
          <button type="button" onClick={() => openFile(path, { line, column })}>
            <span class={`severity ${severity}`}>{severity}</span>
            <span>
              <Prose text={message} />
            </span>
            <span class="muted">
              {path}:{line}
            </span>
          </button>
        </li>
      ))}
    </ul>
  );
}

/** The tools that enlarge and hide a pane. */
export function PaneTools({ pane }: { pane: "bottom" | "views" }) {
  const large = enlarged.value === pane;
  const toggle = () => {
    enlarged.value = large ? undefined : pane;
  };
  return (
    <>
      <Tool icon={large ? "shrink" : "enlarge"} label={large ? "Restore" : "Enlarge"} onClick={toggle} />
      <Tool icon="close" label="Hide" onClick={() => togglePane(pane)} />
    </>
  );
}

const bodies = { Output, Console: () => <Console session={session} />, Problems, Profile: ProfileViews };

export function Bottom() {
  const tab = bottomTab.value;
  const size = tab === "Profile" && profile.value ? sizes.profile : sizes.bottom;
  const Body = bodies[tab];
  return (
    <section class="pane bottom" aria-label="Results" style={{ "--size": size.value }}>
      <Splitter size={size} edge="top" />
      <PaneHead
        current={bottomTab}
        names={["Output", "Console", "Problems", "Profile"]}
        counts={{ Problems: problems.value.length }}
      >
        {tab === "Output" && <Tool icon="clear" label="Clear the output" onClick={clearOutput} />}
        {tab === "Profile" && <CommandTool icon="clear" command={commands.clearProfile} />}
        <PaneTools pane="bottom" />
      </PaneHead>
      <div class="pane-body" role="tabpanel">
        <Boundary key={tab}>
          <Body />
        </Boundary>
      </div>
    </section>
  );
}
