package syntax

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

const projectExtension = ".pracmln"

// IsProject reports whether a path names a whole project.
func IsProject(path string) bool { return strings.EqualFold(filepath.Ext(path), projectExtension) }

// SplitMember splits a path such as x.pracmln:name.mln.
func SplitMember(path string) (project, member string, found bool) {
	if colon := strings.LastIndexByte(path, ':'); colon >= 0 && IsProject(path[:colon]) {
		return path[:colon], path[colon+1:], true
	}
	return "", "", false
}

func openMember(project string, kind Kind, name string) (*Input, error) {
	data, err := readMember(project, string(kind)+"/", name)
	if err != nil {
		return nil, err
	}
	file, err := source.Decode(project+":"+name, data)
	return &Input{File: file, project: project, folder: filepath.Dir(project)}, err
}

func readMember(project, folder, name string) ([]byte, error) {
	archive, err := zip.OpenReader(project)
	if err != nil {
		return nil, fmt.Errorf("cannot read the project %s: %w", project, err)
	}
	defer func() { _ = archive.Close() }() // only read from
	var siblings []string
	for _, member := range archive.File {
		sibling, inFolder := strings.CutPrefix(strings.ReplaceAll(member.Name, `\`, "/"), folder)
		if inFolder && sibling == name {
			data, err := extract(member)
			if err != nil {
				return nil, fmt.Errorf("%s:%s: %w", project, name, err)
			}
			return data, nil
		} else if inFolder && sibling != "" {
			siblings = append(siblings, sibling)
		}
	}
	slices.Sort(siblings)
	return nil, fmt.Errorf("the project %s has no %s%s; it has %q", project, folder, name, siblings)
}

func extract(member *zip.File) ([]byte, error) {
	if member.UncompressedSize64 > source.MaxSize {
		return nil, fmt.Errorf("a source file may have at most %d MB", source.MaxSize>>20)
	}
	contents, err := member.Open() // which fails once it has given more than that size
	if err != nil {
		return nil, err
	}
	defer func() { _ = contents.Close() }()
	return io.ReadAll(contents)
}

// Settings are those of a project's last query. Files are named without their folder.
type Settings struct {
	Model         string `json:"mln"`
	Evidence      string `json:"db"`
	Extension     string `json:"emln"`
	UseExtension  Switch `json:"use_emln"`
	Queries       Names  `json:"queries"`
	Logic         string `json:"logic"`
	Grammar       string `json:"grammar"`
	ClosedWorld   Switch `json:"cw"`
	Closed        Names  `json:"cw_preds"`
	IgnoreUnknown Switch `json:"ignore_unknown_preds"`
}

// Switch is a setting that is saved as a number or as a truth value.
type Switch bool

// UnmarshalJSON implements json.Unmarshaler.
func (s *Switch) UnmarshalJSON(data []byte) error {
	*s = Switch(!slices.Contains([]string{"0", "false", "null", `""`, `"0"`}, string(data)))
	return nil
}

// Names is a list with commas, which may be saved as an array.
type Names string

// UnmarshalJSON implements json.Unmarshaler.
func (n *Names) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) != nil {
		return json.Unmarshal(data, (*string)(n))
	}
	*n = Names(strings.Join(list, ","))
	return nil
}

// ReadSettings reads a project's query.conf.
func ReadSettings(project string) (settings Settings, err error) {
	data, err := readMember(project, "", "query.conf")
	if err != nil {
		return settings, err
	}
	text, err := source.DecodeText(data)
	if err == nil {
		err = json.Unmarshal([]byte(text), &settings)
	}
	if err != nil {
		return settings, fmt.Errorf("%s:query.conf: %w", project, err)
	}
	return settings, nil
}
