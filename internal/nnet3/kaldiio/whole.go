package kaldiio

import "github.com/blazar-lang/blazar/internal/array/datafile"

// draft is a file that takes its place only when its whole table has been written.
type draft struct{ *datafile.Output }

func (d draft) Close() error { return d.Flush() }

// WriteTable has fill write a whole table. If anything fails, the archive and its scp file stay as they were.
func (f *Files) WriteTable(wspecifier string, fill func(*TableWriter) error) error {
	spec, _ := parseSpecifier(wspecifier, true) // CreateTable reports the error
	f.makesDrafts = spec.archive
	defer func() {
		for _, d := range f.drafts {
			d.Discard()
		}
		f.makesDrafts, f.drafts = false, nil
	}()
	w, err := f.CreateTable(wspecifier)
	if err != nil {
		return err
	}
	err = fill(w)
	if closing := w.Close(); err == nil {
		err = closing
	}
	for i := 0; i < len(f.drafts) && err == nil; i++ {
		err = tableError("write", wspecifier, "", cause(f.drafts[i].Commit()))
	}
	return err
}

func (f *Files) createDraft(path string) (draft, error) {
	out, err := datafile.Create(f.context(), path)
	if err == nil {
		f.drafts = append(f.drafts, draft{out})
	}
	return draft{out}, cause(err)
}
