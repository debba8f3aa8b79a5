// The parts of the debugger that a page lays out. Each takes the session, and has no frame or heading.
import "./debug.css";

export { Console } from "./Console";
export { hoverCard } from "./HoverCard";
export { Probes } from "./Probes";
export { Stack } from "./Stack";
export { Variables, Watches } from "./Variables";
