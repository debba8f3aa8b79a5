package gpu

import (
	"fmt"

	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/source"
)

// queueTrack names the GPU in a profile's timeline.
const queueTrack = "GPU"

// observer is who hears of a transfer. Without a site it goes on the line that the program is at.
type observer struct {
	profile *record.Region // or nil
	site    *source.Site
}

func (o observer) watch(toDevice bool, bytes int, transfer func() error) error {
	if o.profile == nil {
		return transfer()
	}
	start := o.profile.Now()
	err := transfer()
	o.profile.Transferred(queueTrack, o.site, toDevice, bytes, start, o.profile.Now())
	return err
}

func (c *Card) upload(to driver.Memory, offset int, from []byte, o observer) error {
	return o.watch(true, len(from), func() error { return c.driver.Upload(to, offset, from) })
}

func (c *Card) download(to []byte, from driver.Memory, offset int, o observer) error {
	c.backlog, c.endless = 0, false
	if err := o.watch(false, len(to), func() error { return c.driver.Download(to, from, offset) }); err != nil {
		return fmt.Errorf("the GPU has lost its results: %w", err)
	}
	return nil
}

// preparing charges a profile's compiler with the time until its result is called.
func (r *run) preparing() (done func()) {
	profile := r.call.Profile
	if profile == nil {
		return func() {}
	}
	start := profile.Now()
	return func() { profile.Prepared(profile.Now() - start) }
}

// record waits for a launch of a profiled run, and reports the time between its events.
func (r *run) record(j *job) error {
	card := r.device.card
	if err := card.wait(r.ctx, r); err != nil {
		return err
	}
	end := r.call.Profile.Now()
	card.mutex.Lock()
	took, err := j.elapsed()
	card.mutex.Unlock()
	if err != nil {
		return err
	}
	latency := max(end-j.launchedAt-took, 0)
	if j.isNew { // a driver may finish compiling only now
		r.call.Profile.Prepared(latency)
		latency = 0
	}
	r.call.Profile.Ran(record.Launch{Site: r.latest, Device: card.info.Load().Dialect.String(), OnGPU: true, Time: took, Latency: latency, Bytes: j.bytes, Flops: j.flops})
	r.call.Profile.Track(queueTrack).Worked(r.latest, max(end-took, 0), end)
	return nil
}
