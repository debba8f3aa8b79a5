import "../ui/ui.css";
import "./profile.css";
import { render } from "preact";
import { Damaged } from "../ui/controls";
import { readPart } from "../ui/document";
import { App } from "./App";
import type { Data } from "./data";
import { Profile } from "./profile";

const page = await readPart<Data>("data").then(
  (data) => <App profile={new Profile(data, () => readPart("calls"))} />,
  () => <Damaged />,
);
const root = document.createElement("div");
document.body.prepend(root);
render(page, root);
