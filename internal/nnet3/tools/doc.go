// Package tools has Kaldi's programs nnet3-compute, nnet3-xvector-compute and nnet3-info: their options, messages
// and exit statuses, and the rules by which they cut utterances into chunks and choose i-vectors.
//
// The chunks are always Kaldi's, since a recurrence or an online i-vector makes their borders visible. Package runner
// merges and batches them. Features are read ahead and results written as they come, so memory does not grow with
// the number of utterances.
package tools
