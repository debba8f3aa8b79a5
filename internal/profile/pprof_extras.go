package profile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// What pprof's format has no place for is kept in a comment: the prefix, the version, a blank and JSON. pprof does
// not show comments that start with #.
//
// Users keep these files. A field may be added, since readers pass over those they do not know. Any other change,
// such as renaming a field of the model, needs a new version and a reader for the old one.
const (
	extrasPrefix  = "#blazar-profile "
	extrasVersion = 1
)

type extras struct {
	Command, Ending string            `json:",omitempty"`
	Sources         map[string]string `json:",omitempty"`
	Libraries       map[string]bool   `json:",omitempty"`
	// Functions goes with Flat. The samples of such a file are estimates, for pprof alone.
	Functions    []Function    `json:",omitempty"`
	Flat         *Table        `json:",omitempty"`
	Devices      []Device      `json:",omitempty"`
	Kernels      []Kernel      `json:",omitempty"`
	Compilations []Compilation `json:",omitempty"`
	Allocations  []Allocation  `json:",omitempty"`
	Transfers    []Transfer    `json:",omitempty"`
	Advice       []Advice      `json:",omitempty"`
	Timeline     []packedTrack `json:",omitempty"`
}

// packedTrack names each kind of span once.
type packedTrack struct {
	Name    string
	Dropped int64
	Labels  []spanLabel
	// Spans has three numbers for each: its label, the time since the start of the one before, and its length.
	Spans []int64
}

type spanLabel struct {
	Name, Kind string
	Place
}

func (p *Profile) extras() (string, error) {
	e := extras{Command: p.Command, Ending: p.Ending, Sources: p.Sources, Libraries: p.Libraries, Flat: p.Flat, Devices: p.Devices,
		Kernels: p.Kernels, Compilations: p.Compilations, Allocations: p.Allocations, Transfers: p.Transfers, Advice: p.Advice}
	if p.Flat != nil {
		e.Functions = p.Functions
	}
	for _, track := range p.Timeline {
		e.Timeline = append(e.Timeline, pack(track))
	}
	text, err := json.Marshal(e)
	return fmt.Sprintf("%s%d %s", extrasPrefix, extrasVersion, text), err
}

// restoreExtras says whether there were any. A file that pprof has merged from several counts as having none.
func (p *Profile) restoreExtras(comments []string) (bool, error) {
	var found []string
	for _, comment := range comments {
		if rest, ours := strings.CutPrefix(comment, extrasPrefix); ours {
			found = append(found, rest)
		}
	}
	if len(found) != 1 {
		return false, nil
	}
	number, text, _ := strings.Cut(found[0], " ")
	version, err := strconv.Atoi(number)
	if err != nil || version < 1 {
		return false, errors.New("the part that Blazar added has no version")
	}
	if version > extrasVersion {
		return false, fmt.Errorf("it has version %d of the format, and this Blazar reads up to %d; use a newer Blazar", version, extrasVersion)
	}
	var e extras
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		return false, fmt.Errorf("the part that Blazar added is damaged (%w)", err)
	}
	p.Command, p.Ending, p.Sources, p.Libraries, p.Devices = e.Command, e.Ending, e.Sources, e.Libraries, e.Devices
	p.Kernels, p.Compilations, p.Allocations, p.Transfers, p.Advice = e.Kernels, e.Compilations, e.Allocations, e.Transfers, e.Advice
	if e.Flat != nil {
		p.Functions, p.Flat = e.Functions, e.Flat
	}
	for _, packed := range e.Timeline {
		track, err := packed.unpack()
		if err != nil {
			return false, err
		}
		p.Timeline = append(p.Timeline, track)
	}
	return true, nil
}

func pack(track Track) packedTrack {
	packed := packedTrack{Name: track.Name, Dropped: track.Dropped}
	var indices map[spanLabel]int
	var last time.Duration
	for _, span := range track.Spans {
		label := spanLabel{span.Name, span.Kind, span.Place}
		packed.Spans = append(packed.Spans, int64(intern(&indices, &packed.Labels, label, label)), int64(span.Start-last), int64(span.Length))
		last = span.Start
	}
	return packed
}

func (packed packedTrack) unpack() (Track, error) {
	track := Track{Name: packed.Name, Dropped: packed.Dropped}
	var start time.Duration
	for rest := packed.Spans; len(rest) > 0; rest = rest[3:] {
		if len(rest) < 3 || rest[0] < 0 || rest[0] >= int64(len(packed.Labels)) {
			return Track{}, errors.New("its timeline is damaged")
		}
		label := packed.Labels[rest[0]]
		start += time.Duration(rest[1])
		track.Spans = append(track.Spans, Span{label.Name, label.Kind, label.Place, start, time.Duration(rest[2])})
	}
	return track, nil
}
