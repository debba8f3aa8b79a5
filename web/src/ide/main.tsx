import "../ui/ui.css";
import "../profile/profile.css";
import "./ide.css";
import "./panes/panes.css";
import "./widgets/widgets.css";
import "./editor/editor.css";
import { render } from "preact";
import { App } from "./App";
import { bindKeys } from "./commands";
import { connectLanguage } from "./editor/language";
import { collectOutput } from "./panes/Output";
import { followRuns } from "./runner";
import { restoreTabs } from "./tabs";
import { watchDisk } from "./watch";

connectLanguage();
collectOutput();
restoreTabs();
followRuns();
bindKeys();
void watchDisk();

const root = document.createElement("div");
document.body.prepend(root);
render(<App />, root);
