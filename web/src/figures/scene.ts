// What internal/figure/live sends, and what it can be asked.

export type Pair = [number, number];
export type Stage = "running" | "listening" | "finished" | "failed";

export interface SceneUpdate {
  stage: Stage;
  failure: string;
  windows: string[];
  changed: Record<string, WindowPart>;
  /** Null stands for a figure that is as before. */
  figures: Record<string, FigurePart | null>;
}

export interface WindowPart {
  name: string;
  form?: FormPart;
  tiles?: TilePart[];
}

export interface FormPart {
  title: string;
  width: number;
  height: number;
  x: number;
  y: number;
  centred: boolean;
  root: ControlPart;
}

export type ControlKind =
  | "heading"
  | "label"
  | "button"
  | "checkbox"
  | "slider"
  | "spinbutton"
  | "combobox"
  | "textbox"
  | "display"
  | "horizontallayout"
  | "verticallayout";

export interface ControlPart {
  id: string;
  kind: ControlKind;
  label: string;
  text: string;
  value: number;
  limits: Pair;
  step: number;
  /** That of the latest input which the program has taken. */
  stamp: number;
  items?: string[];
  /** A PNG file in base64. */
  icon?: string;
  children?: ControlPart[];
  tiles?: TilePart[];
}

export interface TilePart {
  rows: number;
  columns: number;
  index: number;
  figure: string;
}

export type Shape = [number, number, number];

export interface FigurePart {
  id: string;
  title: string;
  xLabel: string;
  yLabel: string;
  /** Is the same for all figures that zoom and pan together. */
  link: string;
  /** That of an image. A plot has none. */
  shape?: Shape;
  colour: boolean;
  hasSeries: boolean;
  legend?: { name: string; style: Style }[];
}

export interface Style {
  colour: string;
  line: boolean;
  dashes?: number[];
  marker?: string;
}

export interface Input {
  target: string;
  value?: number;
  text?: string;
  row?: number;
  column?: number;
}

/** A grey slice of an image. */
export interface Cut {
  axis: number;
  index: number;
}

/** How the user has chosen to see an image. */
export interface Tone {
  cut?: Cut;
  range?: Pair;
  exposure: number;
}

/** The left, top, right and bottom of some pixels. */
export type Area = [number, number, number, number];

/** Says which part of which figure. Without x and y a plot has its own limits. */
export interface Question extends Partial<Tone> {
  figure: string;
  area?: Area;
  size?: Pair;
  x?: Pair;
  y?: Pair;
  hidden?: number[];
  point?: Pair;
}

export interface Pixels {
  area: Area;
  size: Pair;
  channels: number;
}

export interface Traces {
  /** The values at the left and right edges, and at the top and bottom ones. */
  x: Pair;
  y: Pair;
  size: Pair;
  traces?: { style: Style; lines?: number[]; marks: number }[];
  palette?: string[];
}

/** The header of the answer to each kind of question. */
export interface Answers {
  scene: SceneUpdate;
  pixels: Pixels;
  value: { indices: number[]; values: string[] };
  histogram: { counts: number[][]; span: Pair; extent: Pair; usual: Pair; type: string };
  traces: Traces;
  nearest: { series: number; index: number; at: Pair; text: [string, string]; colour: string };
}

export type Answer<Kind extends keyof Answers> = Answers[Kind] & { payload: Uint8Array };
