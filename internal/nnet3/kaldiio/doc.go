// Package kaldiio reads and writes Kaldi's objects, in binary and as text, and its tables of them: archives and
// scp files, named by rspecifiers and wspecifiers.
//
// Everything is streamed, since any name may be a pipe. A reader believes no header: it allocates what the rest of
// a file can hold, and for a pipe at most 16 MB or twice what has arrived. Numbers become float32. As in Kaldi, a
// name that ends or starts with | is run by the shell, also when it comes from an scp file.
package kaldiio
