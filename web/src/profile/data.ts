// What internal/profile/view writes. The fields are explained in internal/profile. Times are nanoseconds, and
// `function`, `caller`, `callee` and `parent` are indices.

export interface Place {
  file: string;
  line: number;
}

export interface Figures {
  calls: number;
  primitive: number;
  own: number;
  cumulative: number;
}

export interface FunctionRow extends Place, Figures {
  name: string;
  library: boolean;
}

export interface Edge extends Figures {
  caller: number;
  callee: number;
}

export interface TreeRow extends Omit<Figures, "primitive"> {
  parent: number;
  function: number;
  estimated: boolean;
}

export interface GraphNode extends Figures {
  function: number;
}

export interface GraphEdge extends Edge {
  bridge: boolean;
}

export interface Line extends Place {
  function: number;
  time: number;
  cumulative: number;
  library: boolean;
  onGPU: boolean;
  estimated: boolean;
}

export interface Device {
  name: string;
  description: string;
  bytesPerSecond: number;
  flopsPerSecond: number;
}

export interface Kernel extends Place {
  name: string;
  device: string;
  calls: number;
  time: number;
  bytes: number;
  flops: number;
}

export interface Compilation extends Place {
  requests: number;
  misses: number;
  time: number;
}

export interface Allocation extends Place {
  count: number;
  bytes: number;
}

export interface Transfer extends Allocation {
  toDevice: boolean;
  time: number;
}

export interface Advice extends Place {
  cost: number;
  text: string;
}

export interface Span extends Place {
  name: string;
  kind: string;
  start: number;
  length: number;
}

export interface GraphData {
  nodes: Columns<GraphNode>;
  edges: Columns<GraphEdge>;
  shown: number;
}

export interface Data {
  command: string;
  ending: string;
  measure: string;
  unit: string;
  duration: number;
  total: number;
  uncounted: boolean;
  flat: boolean;
  edgesEstimated: boolean;
  functions: Columns<FunctionRow>;
  edges: Columns<Edge>;
  lines: Columns<Line>;
  hottestLines: Columns<Line>;
  sources: Columns<{ file: string; text: string }>;
  devices: Columns<Device>;
  kernels: Columns<Kernel>;
  compilations: Columns<Compilation>;
  allocations: Columns<Allocation>;
  transfers: Columns<Transfer>;
  advice: Columns<Advice>;
  timeline: { name: string; spans: Columns<Span>; dropped: number }[];
}

export interface Calls {
  tree: Columns<TreeRow>;
  graphs: GraphData[];
}

interface Texts {
  values: string[];
  indices: number[];
}

/** A list of objects, held as one list for each field. */
export type Columns<Row> = { [Field in keyof Row]: Row[Field] extends string ? Texts : Row[Field][] };

/** Makes objects of all rows, or of those at some indices. */
export function rowsOf<Row>(columns: Columns<Row>, indices?: number[]): Row[] {
  const fields = Object.entries<Texts | unknown[]>(columns);
  // Objects that start with all their fields are several times as quick to fill.
  const blank: Record<string, unknown> = Object.fromEntries(fields.map(([field]) => [field, null]));
  const rows: (typeof blank)[] = [];
  for (const [field, column] of fields) {
    const all = Array.isArray(column) ? column : column.indices.map((index) => column.values[index]);
    (indices?.map((index) => all[index]) ?? all).forEach((value, i) => {
      rows[i] ??= { ...blank };
      rows[i][field] = value;
    });
  }
  return rows as Row[];
}
