import { Empty } from "../../ui/controls";
import { type Column, DataTable } from "../../ui/DataTable";
import { count, duration, size, threeDigits } from "../../ui/format";
import type { Allocation, Compilation, Device, Kernel, Place, Transfer } from "../data";
import { Card, figure, placeColumn, quoteColumn, selectsPlaces } from "../parts";
import type { ViewProps } from "../profile";

export function Kernels(props: ViewProps) {
  const { profile } = props;
  const { data } = profile;
  const kernels = profile.rows(data.kernels);
  const sites = <Row extends Place>(title: string, rows: Row[], columns: Column<Row>[]) =>
    rows.length > 0 && (
      <Card title={title}>
        <DataTable
          label={title}
          rows={rows}
          columns={[...columns, placeColumn, quoteColumn(profile)]}
          sortBy={columns[0]?.title}
          {...selectsPlaces(props)}
        />
      </Card>
    );
  return (
    <div class="cards">
      {kernels.length > 0 ? (
        <Card title="Kernels" note={profile.rows(data.devices).map(describePeak).join("\n").trim()}>
          <KernelTable {...props} rows={kernels} />
        </Card>
      ) : profile.foreign ? (
        <Empty title="This profile has no kernels">Python's and Go's profilers do not record them.</Empty>
      ) : (
        <Empty title="No kernel was launched">
          <code>blazar explain</code> says why a loop is not parallel.
        </Empty>
      )}
      {sites<Transfer>("Transfers", profile.rows(data.transfers), [
        figure("Time", (t) => t.time, duration, 92),
        figure("Size", (t) => t.bytes, size),
        figure("Copies", (t) => t.count, count),
        { title: "Direction", width: 110, cell: (t) => (t.toDevice ? "to the GPU" : "from the GPU") },
      ])}
      {sites<Allocation>("Allocations", profile.rows(data.allocations), [
        figure("Size", (a) => a.bytes, size, 92),
        figure("Arrays", (a) => a.count, count),
      ])}
      {sites<Compilation>("Compilations", profile.rows(data.compilations), [
        figure("Time", (c) => c.time, duration, 92),
        figure("Requests", (c) => c.requests, count),
        figure("Compiled", (c) => c.misses, count),
      ])}
    </div>
  );
}

function describePeak({ name, description, bytesPerSecond, flopsPerSecond }: Device): string {
  if (!bytesPerSecond || !flopsPerSecond) return "";
  const rates = `${threeDigits(bytesPerSecond / 1e9)} GB/s and ${threeDigits(flopsPerSecond / 1e9)} GFLOP/s`;
  return `Measured peak of ${name}: ${rates}. ${description}`;
}

/** The least time, in nanoseconds, that is known well enough for a rate. */
const shortestRated: number = 20_000;

export function KernelTable(props: ViewProps & { rows: Kernel[] }) {
  const devices = props.profile.rows(props.profile.data.devices);
  const rate = (title: string, work: "bytes" | "flops"): Column<Kernel> => {
    const perNanosecond = (kernel: Kernel) => (kernel.time >= shortestRated ? kernel[work] / kernel.time : 0);
    const cell = (kernel: Kernel) => {
      const peak = devices.find((device) => device.name === kernel.device)?.[`${work}PerSecond`];
      const value = perNanosecond(kernel);
      return (
        <>
          {value > 0 ? threeDigits(value) : "–"}
          <span class="peak">{value > 0 && peak ? `${Math.round((1e11 * value) / peak)}%` : ""}</span>
        </>
      );
    };
    return {
      title,
      hint: "With its share of the device's measured peak",
      width: 132,
      number: true,
      key: perNanosecond,
      cell,
    };
  };
  const columns: Column<Kernel>[] = [
    { title: "Kernel", key: (k) => k.name, cell: (k) => <span title={k.name}>{k.name}</span> },
    placeColumn,
    { title: "Device", width: 76, key: (k) => k.device, cell: (k) => k.device },
    figure("Calls", (k) => k.calls, count, 72),
    figure("Total", (k) => k.time, duration),
    figure("Mean", (k) => k.time / Math.max(k.calls, 1), duration),
    rate("GB/s, of peak", "bytes"),
    rate("GFLOP/s, of peak", "flops"),
  ];
  return (
    <DataTable
      label="Kernels"
      rows={props.rows}
      columns={columns}
      sortBy="Total"
      {...selectsPlaces(props)}
      isSelected={(k) => props.profile.coversSelection(k)}
    />
  );
}
