// Package kaldiio reads and writes Kaldi's objects and tables.
package kaldiio
