import "../ui/ui.css";
import "./profile.css";
import { render } from "preact";
import { Empty } from "../ui/controls";
import { App } from "./App";
import { Profile } from "./profile";

function page() {
  try {
    return <App profile={new Profile(JSON.parse(document.getElementById("data")?.textContent ?? ""))} />;
  } catch {
    return (
      <Empty title="This page is damaged">
        Its profile was cut short or changed. Save it again with <code>blazar profile view --html</code>.
      </Empty>
    );
  }
}

render(page(), document.body.appendChild(document.createElement("div")));
