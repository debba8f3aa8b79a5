package runner

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/nnet3/lower"
)

// Chunk is a run of frames that is computed on its own.
type Chunk struct {
	// Features has one row at least, as wide as the node called input.
	Features []float32
	// Origin is the row of Features that is frame 0.
	Origin int
	// First and Last are the frames on which the input is supplied. Those outside Features repeat its first or last row.
	First, Last int
	// Rows is the length of the result, whose rows are frame 0 and every Subsampling-th after it.
	Rows int
	// IVector, unless nil, is supplied at frame 0.
	IVector []float32
}

// start returns where a frame is in the features, which have some width.
func (c *Chunk) start(frame, width int) int {
	return min(max(c.Origin+frame, 0)*width, len(c.Features)-width)
}

// Job is an utterance. Its result is the rows of its chunks, in order.
type Job struct {
	Name   string
	Chunks []Chunk
	// Tag is the caller's.
	Tag any
}

// Rows returns the length of the job's result.
func (j *Job) Rows() (rows int) {
	for _, c := range j.Chunks {
		rows += c.Rows
	}
	return rows
}

// task is a chunk that is ready for a batch.
type task struct {
	Chunk
	job      *Job
	firstRow int
	plan     *lower.Plan
}

// tasksOf plans a job.
func (r *Runner) tasksOf(job *Job) (tasks []task, err error) {
	row := 0
	for _, c := range r.merged(job.Chunks) {
		if c.Rows < 1 || r.features == 0 || len(c.Features) == 0 || len(c.Features)%r.features != 0 || c.IVector != nil && len(c.IVector) != r.ivector {
			return nil, fmt.Errorf("%s: a chunk is empty, or its inputs are not as wide as the network's", job.Name)
		}
		supplied := c.Features[c.start(c.First, r.features) : c.start(c.Last, r.features)+r.features]
		plan, err := r.plan(shape{
			lower.Request{First: c.First, Last: c.Last, HasIVector: c.IVector != nil, Rows: c.Rows},
			!lower.SuitsFilters(supplied, r.features, c.IVector),
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", job.Name, err)
		}
		tasks, row = append(tasks, task{c, job, row, plan}), row+c.Rows
	}
	return tasks, nil
}

// merged joins neighbouring chunks where that leaves the result as it is, so that their context is computed once.
func (r *Runner) merged(chunks []Chunk) (merged []Chunk) {
	longest := r.program.MergedRows()
	if longest == 0 {
		return chunks
	}
	for len(chunks) > 0 {
		count, rows := 1, chunks[0].Rows
		for ; count < len(chunks) && r.continues(chunks[count-1], chunks[count]); count++ {
			rows += chunks[count].Rows
		}
		even := rows / max((rows+longest-1)/longest, 1)
		merged = append(merged, chunks[0])
		for _, c := range chunks[1:count] {
			if last := &merged[len(merged)-1]; last.Rows < even && last.Rows+c.Rows <= longest+c.Rows/2 {
				last.Last, last.Rows = c.Origin-last.Origin+c.Last, last.Rows+c.Rows
			} else {
				merged = append(merged, c)
			}
		}
		chunks = chunks[count:]
	}
	return merged
}

// continues reports whether a chunk starts where another ends, with the same inputs and the same phase of the network.
func (r *Runner) continues(a, b Chunk) bool {
	frames := a.Rows * r.options.Subsampling
	return len(a.Features) > 0 && len(a.Features) == len(b.Features) && &a.Features[0] == &b.Features[0] &&
		b.Origin == a.Origin+frames && frames%r.period == 0 && slices.Equal(a.IVector, b.IVector)
}
