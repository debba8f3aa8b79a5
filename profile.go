package blazar

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/blazar-lang/blazar/internal/profile"
	"github.com/blazar-lang/blazar/internal/profile/report"
	"github.com/blazar-lang/blazar/internal/profile/view"
)

// Profile says where the time of a run went. See Options.Profile.
type Profile struct {
	// Remarks say what the compiler did with the lines that it compiled, or refused to.
	Remarks []Remark

	recorded *profile.Profile
}

var errNoProfile = errors.New("no run has filled this profile")

// Summarise writes one screen: the hottest lines, the kernels, the compiler's time, memory and advice.
func (p *Profile) Summarise(w io.Writer) error {
	if p.recorded == nil {
		return errNoProfile
	}
	return report.Summary(w, p.recorded)
}

// Save writes the file that blazar profile and go tool pprof read.
func (p *Profile) Save(path string) error {
	if p.recorded == nil {
		return errNoProfile
	}
	return profile.Write(path, p.recorded)
}

// MarshalJSON returns the views of the profile that Blazar's pages draw.
func (p *Profile) MarshalJSON() ([]byte, error) {
	if p.recorded == nil {
		return nil, errNoProfile
	}
	return json.Marshal(map[string]any{"data": view.Of(p.recorded), "calls": view.CallsOf(p.recorded)})
}

// finishProfile ends the recording. The error is the one that has ended the run, if any.
func (e *engine) finishProfile(name string, ending error) {
	for _, accelerator := range e.accelerators {
		accelerator.Advise()
	}
	if len(e.accelerators) > 0 {
		e.options.Profile.Remarks = remarksOf(e.accelerators[0])
	}
	p := e.recorder.Stop()
	switch p.Command = name; {
	case errors.Is(ending, context.Canceled):
		p.Ending = "interrupted"
	case ending != nil:
		p.Ending = "failed"
	}
	for _, k := range p.Kernels {
		if !slices.ContainsFunc(p.Devices, func(d profile.Device) bool { return d.Name == k.Device }) {
			p.Devices = append(p.Devices, e.options.Device.peaks(k.Device, e.options.Double))
		}
	}
	e.options.Profile.recorded = p
}

//go:embed peaks.q
var peaksProgram string

// peakTrials is how many profiled runs measure a device. The best counts, since one may meet a busy machine.
const peakTrials = 3

// peaks returns the best rates of a part of this device, which the cache remembers. They are zero if measuring fails.
func (d *Device) peaks(name string, double bool) profile.Device {
	if d.Name() != name {
		part, err := OpenDevice(name, DeviceOptions{Cache: d.cache})
		if err != nil {
			return profile.Device{Name: name}
		}
		d = part
	}
	best := struct {
		profile.Device
		Trials int
	}{Device: profile.Device{Name: name, Description: d.Describe()}}
	key := fmt.Sprintln("peaks", best.Description, double)
	if d.cache != nil {
		if data, known := d.cache.disk.Get(key); known && json.Unmarshal(data, &best) == nil && best.Trials >= peakTrials {
			return best.Device
		}
	}
	var now profile.Device
	if d.measurePeaks(&now, double) != nil {
		return best.Device
	}
	best.BytesPerSecond, best.FlopsPerSecond = max(best.BytesPerSecond, now.BytesPerSecond), max(best.FlopsPerSecond, now.FlopsPerSecond)
	if best.Trials++; d.cache != nil {
		data, _ := json.Marshal(best) // its rates are finite
		d.cache.disk.Put(key, data)
	}
	return best.Device
}

func (d *Device) measurePeaks(rates *profile.Device, double bool) error {
	program, err := Parse("peaks.q", peaksProgram)
	if err != nil {
		return err
	}
	instance, err := program.Start(context.Background(), Options{Device: d, Double: double, Compile: CompileAlways})
	if err != nil {
		return err
	}
	results, err := instance.Call(context.Background(), "peaks", d.Name() != "cpu")
	if err == nil {
		err = results[:2].Scan(&rates.BytesPerSecond, &rates.FlopsPerSecond)
	}
	return errors.Join(err, instance.Close())
}
