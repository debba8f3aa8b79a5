package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
)

// Kernels prints all kernels, and then the compilations, allocations and transfers of each line.
func Kernels(w io.Writer, p *profile.Profile) error {
	r := newPage(p)
	r.heading()
	r.line("")
	switch {
	case len(p.Kernels) > 0:
		r.kernels(0)
	case p.Flat != nil || p.Uncounted:
		r.line("The profile has no kernels: Python's and Go's profilers do not record them. `blazar profile top` lists its functions.")
	default:
		r.line("No kernel was launched. `blazar explain` says why a loop is not parallel.")
	}
	sites(r, "Compilations", []string{"time", "requests", "compiled"}, heaviestFirst(p.Compilations, compileTime),
		func(c profile.Compilation) (profile.Place, []string) {
			return c.Place, []string{duration(c.Time), strconv.Itoa(c.Requests), strconv.Itoa(c.Misses)}
		})
	sites(r, "Allocations", []string{"size", "arrays", ""}, heaviestFirst(p.Allocations, allocated),
		func(a profile.Allocation) (profile.Place, []string) {
			return a.Place, []string{size(a.Bytes), strconv.FormatInt(a.Count, 10), ""}
		})
	sites(r, "Transfers", []string{"time", "size", "copies"}, heaviestFirst(p.Transfers, transferTime),
		func(t profile.Transfer) (profile.Place, []string) {
			return t.Place, []string{duration(t.Time), size(t.Bytes), fmt.Sprintf("%d %s", t.Count, direction(t.ToDevice))}
		})
	return r.writeTo(w)
}

func kernelTime(k profile.Kernel) time.Duration       { return k.Time }
func compileTime(c profile.Compilation) time.Duration { return c.Time }
func allocated(a profile.Allocation) int64            { return a.Bytes }
func transferTime(t profile.Transfer) time.Duration   { return t.Time }

func direction(toDevice bool) string {
	if toDevice {
		return "to the GPU"
	}
	return "from the GPU"
}

// sites prints three figures for each of some lines, if there are any.
func sites[T any](r *page, title string, headings []string, items []T, describe func(T) (profile.Place, []string)) {
	if len(items) == 0 {
		return
	}
	rows := [][]string{append(headings, "line")}
	for _, item := range items {
		at, figures := describe(item)
		rows = append(rows, append(figures, r.place(at), r.quote(at)))
	}
	r.line("")
	r.line("%s", title)
	r.table("rrrll", rows)
}

// kernels prints the longest kernels, and the peaks of their devices.
func (r *page) kernels(limit int) {
	const widestName = 28
	all := heaviestFirst(r.Kernels, kernelTime)
	shown := first(all, limit)
	devices := map[string]profile.Device{}
	for _, d := range r.Devices {
		devices[d.Name] = d
	}
	rows := [][]string{{"kernel", "line", "device", "calls", "total", "mean", "GB/s", "of peak", "GFLOP/s", "of peak"}}
	used := map[string]bool{}
	for _, k := range shown {
		used[k.Device] = true
		rows = append(rows, slices.Concat(
			[]string{shorten(k.Name, widestName), r.place(k.Place), k.Device, strconv.FormatInt(k.Calls, 10), duration(k.Time), duration(k.Time / time.Duration(max(k.Calls, 1)))},
			rate(k.Bytes, k.Time, devices[k.Device].BytesPerSecond), rate(k.Flops, k.Time, devices[k.Device].FlopsPerSecond)))
	}
	r.line("Kernels")
	r.table("lllrrrrrrr", rows)
	if rest := all[len(shown):]; len(rest) > 0 {
		r.line("  and %d more, with %s", len(rest), duration(sum(rest, kernelTime)))
	}
	for _, d := range r.Devices {
		if used[d.Name] && d.BytesPerSecond > 0 && d.FlopsPerSecond > 0 {
			r.line("  Measured peak of %s: %s GB/s, %s GFLOP/s. %s", d.Name, threeDigits(d.BytesPerSecond/1e9), threeDigits(d.FlopsPerSecond/1e9), d.Description)
		}
	}
}

// shortestRated is the least time that is known well enough for a rate.
const shortestRated = 20 * time.Microsecond

// rate gives billions a second, and what share of a peak that is.
func rate(work float64, spent time.Duration, peak float64) []string {
	cells := []string{"-", "-"}
	if work > 0 && spent >= shortestRated {
		perSecond := work / spent.Seconds()
		cells[0] = threeDigits(perSecond / 1e9)
		if peak > 0 {
			cells[1] = fmt.Sprintf("%.0f%%", 100*perSecond/peak)
		}
	}
	return cells
}
