// Package prefault shortens the start of a process that imports it, on Linux.
//
// A short run has most of its page faults in the first megabytes of its heap. This package has another
// core map those pages in one call while the other packages initialise. It imports next to nothing, so that it
// initialises before them. It changes no memory, and where the call fails, the pages fault in as usual.
package prefault
