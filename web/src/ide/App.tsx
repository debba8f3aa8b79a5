import { Button, Tip } from "../ui/controls";
import { online } from "./api";
import { enlarged, shown } from "./layout";
import { memoryProblem } from "./memory";
import { Bottom } from "./panes/Bottom";
import { Editors } from "./panes/Editors";
import { Side } from "./panes/Side";
import { StatusBar } from "./panes/StatusBar";
import { Toolbar } from "./panes/Toolbar";
import { Views } from "./panes/Views";
import { detached, follow } from "./runner";
import { Dialogs } from "./widgets/dialogs";
import { Menu } from "./widgets/Menu";

function Trouble() {
  const offline =
    "Blazar does not answer. Your text stays here, and all goes on when the tunnel is back. If Blazar has ended, start it again and open its new address.";
  const problem = online.value ? memoryProblem.value : offline;
  if (!problem && !detached.value) return null;
  return (
    <div class="banner" role="alert">
      <span class="grow">{problem ?? "The program goes on, but this tab no longer follows it."}</span>
      {!problem && <Button onClick={() => follow()}>Show it here</Button>}
    </div>
  );
}

export function App() {
  return (
    <div class="ide">
      <Toolbar />
      <Trouble />
      <div class="panes" data-enlarged={enlarged.value}>
        {shown.side.value && <Side />}
        <Editors />
        {shown.bottom.value && <Bottom />}
        <Views />
      </div>
      <StatusBar />
      <Menu />
      <Dialogs />
      <Tip />
    </div>
  );
}
