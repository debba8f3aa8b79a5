package ide

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

// refusal is an error with the status that tells the page what to offer.
type refusal struct {
	status int
	reason string
}

func (r refusal) Error() string { return r.reason }

var errOutside = refusal{http.StatusForbidden, "it is outside the opened folder"}

// refusalOf words an error for the user, without the names of system calls.
func refusalOf(err error) refusal {
	if r, ok := errors.AsType[refusal](err); ok {
		return r
	}
	cause := err
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return refusal{http.StatusNotFound, "it does not exist"}
	case errors.Is(err, fs.ErrExist):
		return refusal{http.StatusConflict, "it exists already"}
	case errors.Is(err, fs.ErrPermission):
		return refusal{http.StatusForbidden, "permission is denied"}
	case strings.Contains(cause.Error(), "path escapes"): // os does not export this error
		return refusal{http.StatusForbidden, "it is a link that is absolute or leads outside the opened folder"}
	}
	return refusal{http.StatusInternalServerError, cause.Error()}
}

// checkName refuses a name that is not plainly below the folder. The root then sees to links.
func checkName(name string) error {
	if !fs.ValidPath(name) {
		return errOutside
	}
	return nil
}

// answer writes a result as JSON, or else why the action failed.
func answer(w http.ResponseWriter, action string, result any, err error) {
	if err != nil {
		r := refusalOf(err)
		http.Error(w, fmt.Sprintf("Cannot %s: %s.", action, r.reason), r.status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(result) // a tab that has closed needs no answer
}

// onPath makes a handler of work on the file or folder that the parameter path names.
func onPath(verb string, work func(name string, r *http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Query().Get("path")
		var result any
		err := checkName(name)
		if err == nil {
			result, err = work(name, r)
		}
		answer(w, verb+" "+name, result, err)
	}
}

// mount adds the requests that work on the folder.
func (f *folder) mount(mux *http.ServeMux) {
	mux.Handle("GET /api/list", onPath("list", func(name string, _ *http.Request) (any, error) { return f.list(name) }))
	mux.Handle("GET /api/file", onPath("open", f.getFile))
	mux.Handle("GET /picture/", http.StripPrefix("/picture", http.HandlerFunc(f.showPicture)))
	mux.Handle("PUT /api/file", onPath("save", func(name string, r *http.Request) (any, error) {
		content, err := readAtMost(r.Body)
		if err != nil {
			return nil, err
		}
		query := r.URL.Query()
		return f.save(name, edit{query.Get("version"), string(content), query.Get("format"), query.Has("utf8")})
	}))
	mux.Handle("POST /api/create", onPath("create", func(name string, r *http.Request) (any, error) {
		return nil, f.create(name, r.URL.Query().Has("folder"))
	}))
	mux.Handle("POST /api/rename", onPath("rename", func(name string, r *http.Request) (any, error) {
		to := r.URL.Query().Get("to")
		if checkName(to) != nil {
			return nil, refusal{errOutside.status, to + " is outside the opened folder"}
		}
		return nil, f.rename(name, to)
	}))
	mux.Handle("DELETE /api/file", onPath("delete", func(name string, _ *http.Request) (any, error) {
		if name == "." {
			return nil, refusal{http.StatusForbidden, "it is the opened folder"}
		}
		if _, err := f.root.Lstat(name); err != nil {
			return nil, err
		}
		return nil, f.root.RemoveAll(name)
	}))
	mux.HandleFunc("GET /api/files", func(w http.ResponseWriter, _ *http.Request) { answer(w, "", f.files(), nil) })
	mux.HandleFunc("POST /api/stamps", f.getStamps)
}

func (f *folder) getFile(name string, _ *http.Request) (any, error) {
	file, err := f.read(name)
	if err != nil {
		return nil, err
	}
	t, err := decode(file.data)
	if err != nil {
		return nil, err
	}
	return struct {
		saved
		Text string `json:"text"`
	}{saved{file.version(), t.format()}, t.content}, nil
}

func (f *folder) getStamps(w http.ResponseWriter, r *http.Request) {
	var names []string
	if err := json.NewDecoder(io.LimitReader(r.Body, source.MaxSize)).Decode(&names); err != nil {
		answer(w, "look for changes", nil, refusal{http.StatusBadRequest, err.Error()})
		return
	}
	stamps := make([]string, len(names))
	for i, name := range names {
		if checkName(name) == nil {
			stamps[i] = f.stamp(name)
		}
	}
	answer(w, "", stamps, nil)
}

// putValue stores the body of a request under its parameter key.
func (s store) putValue(w http.ResponseWriter, r *http.Request) {
	// Quoting can double the size of a text.
	value, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 2*source.MaxSize))
	if err == nil {
		err = s.put(r.URL.Query().Get("key"), value)
	}
	answer(w, "keep unsaved text and settings in "+s.dir, nil, err)
}
