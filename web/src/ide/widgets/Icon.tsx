import { isPicture, isProgram } from "../workspace";

/** Strokes on a grid of 16. */
const outlines = {
  run: "M4.5 2.8v10.4L13 8z",
  debug:
    "M5 6.5h6V10a3 3 0 0 1-6 0zM6 6.5V5a2 2 0 0 1 4 0v1.5M2 9h3m6 0h3M3 4.5 5 6.5m8-2-2 2M3 13.5l2.3-2M13 13.5l-2.3-2",
  profile: "M8 14A5 5 0 1 0 8 4a5 5 0 0 0 0 10zM8 9l2-2M6.5 1.5h3",
  stop: "M4 4h8v8H4z",
  pause: "M5.5 3.5v9m5-9v9",
  continue: "M3.5 3.5v9M6.5 3.5v9L13 8z",
  over: "M2.5 9a5.5 5.5 0 0 1 10.5-2M13.5 3.5V7.5h-4M8 12.5v.01",
  into: "M8 2v7.5M5 6.5l3 3 3-3M8 13.5v.01",
  out: "M8 10V2.5M5 5.5l3-3 3 3M8 13.5v.01",
  close: "m4.5 4.5 7 7m0-7-7 7",
  chevron: "m6 4 4 4-4 4",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  program: "M14 2l-3.5 6a2.6 2.6 0 0 1-2.5 2.5L2 14l3.5-6A2.6 2.6 0 0 1 8 5.5z",
  picture: "M2.5 3h11v10h-11zM2.5 11l3.5-3.5 3 3 1.5-1.5 3 3M10.5 6v.01",
  newFile: "M7 14H3.5V2h5l3 3v2.5M11.5 10v4.5m-2.25-2.25h4.5",
  newFolder: "M7.5 13H2V3h4l1.5 2H13.5v2.5M12 9.75v4.5M9.75 12h4.5",
  search: "M7 11.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9zm3.3-1.2L14 14",
  enlarge: "M9.5 2.5h4v4M6.5 13.5h-4v-4M13.5 2.5 9 7M2.5 13.5 7 9",
  shrink: "M13 7H9V3M3 9h4v4M9 7l4.5-4.5M7 9l-4.5 4.5",
  side: "M2 3h12v10H2zM6 3v10",
  bottom: "M2 3h12v10H2zM2 9.5h12",
  views: "M2 3h12v10H2zM10 3v10",
  theme: "M13.5 9.5A5.7 5.7 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z",
  keys: "M1.5 4h13v8h-13zM4.5 6.75v.01M7 6.75v.01M9.25 6.75v.01M11.5 6.75v.01M5 9.5h6",
  clear: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
};

export type IconName = keyof typeof outlines;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={outlines[name]} />
    </svg>
  );
}

export function FileIcon({ path }: { path: string }) {
  return <Icon name={isProgram(path) ? "program" : isPicture(path) ? "picture" : "file"} />;
}

interface ToolProps {
  icon: IconName;
  label: string;
  onClick: () => void;
  keys?: string;
  disabled?: boolean;
  pressed?: boolean;
}

/** A button that shows only an icon. */
export function Tool({ icon, label, keys, pressed, ...rest }: ToolProps) {
  const title = keys ? `${label} (${keys})` : label;
  return (
    <button type="button" class="tool" aria-label={label} aria-pressed={pressed} title={title} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
