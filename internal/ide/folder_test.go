//go:build unix

package ide

import (
	"context"
	"encoding/json"
	"image/color"
	"image/png"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/tiff"
	"github.com/blazar-lang/blazar/internal/server"
)

// served is an IDE behind its server. Its folder is in outer, beside a secret.
type served struct {
	*testing.T
	*IDE
	url, outer string
}

const secret = "% not for the page\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T, files map[string]string) served {
	outer := t.TempDir()
	dir := filepath.Join(outer, "project")
	must(t, os.Mkdir(dir, 0o755))
	must(t, os.WriteFile(filepath.Join(outer, "secret.q"), []byte(secret), 0o644))
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	ide, err := Open(Options{Path: dir, StateDir: filepath.Join(t.TempDir(), "state"), Adapter: []string{os.Args[0], mockAdapterArgument}})
	must(t, err)
	s, err := server.Listen(0, ide)
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx) }()
	t.Cleanup(func() {
		cancel()
		must(t, <-ended)
		_ = ide.Close() // some tests have done so
	})
	return served{t, ide, s.URL(), outer}
}

func (s served) send(request *http.Request) (int, string) {
	s.Helper()
	response, err := http.DefaultClient.Do(request)
	must(s.T, err)
	body, err := io.ReadAll(response.Body)
	must(s.T, err)
	must(s.T, response.Body.Close())
	return response.StatusCode, string(body)
}

// expect makes a request such as "GET api/list?path=.", and returns the answer.
func (s served) expect(status int, line, body string) string {
	s.Helper()
	method, target, _ := strings.Cut(line, " ")
	request, err := http.NewRequest(method, s.url+target, strings.NewReader(body))
	must(s.T, err)
	got, answer := s.send(request)
	if got != status {
		s.Errorf("%s gives %d %s, want %d", line, got, answer, status)
	}
	return answer
}

func (s served) get(name string) (file struct{ Version, Format, Text string }) {
	s.Helper()
	must(s.T, json.Unmarshal([]byte(s.expect(200, "GET api/file?path="+name, "")), &file))
	return file
}

func (s served) save(status int, name, text string) string {
	s.Helper()
	return s.expect(status, "PUT api/file?path="+name+"&version="+s.get(name).Version, text)
}

func (s served) in(name string) string { return filepath.Join(s.dir, name) }

func (s served) holds(name, want string) {
	s.Helper()
	if got, err := os.ReadFile(s.in(name)); err != nil || string(got) != want {
		s.Errorf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func TestSaveKeepsCharsetAndLineEnds(t *testing.T) {
	for format, c := range map[string]struct{ before, after string }{
		"UTF-8, LF":              {"é\nb\n", "é\nx\nb\n"},
		"UTF-8 with BOM, CRLF":   {"\xEF\xBB\xBFé\r\nb\r\n", "\xEF\xBB\xBFé\r\nx\r\nb\r\n"},
		"UTF-16 LE, CRLF":        {"\xFF\xFE\xE9\x00\r\x00\n\x00", "\xFF\xFE\xE9\x00\r\x00\n\x00x\x00\r\x00\n\x00"},
		"UTF-16 BE, LF":          {"\xFE\xFF\x00\xE9\x00\n", "\xFE\xFF\x00\xE9\x00\n\x00x\x00\n"},
		"Windows-1252, CR":       {"\xE9\r\x80", "\xE9\rx\r\x80"},
		"UTF-8, mixed line ends": {"é\nb\r\nc\r\nd", "é\nx\r\nb\r\nc\r\nd"},
	} {
		s := serve(t, map[string]string{"a.q": c.before})
		file := s.get("a.q")
		if file.Format != format {
			t.Errorf("%q is taken for %s, want %s", c.before, file.Format, format)
		}
		s.save(200, "a.q", strings.NewReplacer("é", "é\nx", "\r\n", "\n", "\r", "\n").Replace(file.Text))
		s.holds("a.q", c.after)
	}
}

func TestSaveNamesACharacterThatTheCharsetLacks(t *testing.T) {
	s := serve(t, map[string]string{"a.q": "\xE9\r\n"})
	if answer := s.save(422, "a.q", "é\nλ\n"); !strings.Contains(answer, "line 2 has 'λ', which Windows-1252 cannot hold") {
		t.Error(answer)
	}
	s.holds("a.q", "\xE9\r\n")
	s.expect(200, "PUT api/file?utf8&path=a.q&version="+s.get("a.q").Version, "é\nλ\n")
	s.holds("a.q", "é\r\nλ\r\n")
}

func TestSaveReplacesTheFileBehindALinkAndKeepsItsMode(t *testing.T) {
	s := serve(t, map[string]string{"lib/a.q": "old", "lib/deep/x": ""})
	must(t, os.Chmod(s.in("lib/a.q"), 0o771))
	must(t, os.Symlink("lib/deep", s.in("short")))
	must(t, os.Symlink("../a.q", s.in("lib/deep/link.q")))
	reader, err := os.Open(s.in("lib/a.q"))
	must(t, err)
	s.save(200, "short/link.q", "new")
	s.holds("lib/a.q", "new")
	if old, _ := io.ReadAll(reader); string(old) != "old" {
		t.Errorf("a reader from before the save sees %q", old)
	}
	must(t, reader.Close())
	if info, err := os.Stat(s.in("lib/a.q")); err != nil || info.Mode() != 0o771 {
		t.Errorf("the mode is %v, %v", info.Mode(), err)
	}
	if left, _ := os.ReadDir(s.in("lib")); len(left) != 2 {
		t.Errorf("the folder has %v", left)
	}
	must(t, os.Chmod(s.in("lib/a.q"), 0o444))
	s.save(403, "lib/a.q", "newer")
	s.holds("lib/a.q", "new")
}

func TestSaveRefusesAFileThatHasChanged(t *testing.T) {
	s := serve(t, map[string]string{"a.q": "old"})
	opened := "PUT api/file?path=a.q&version=" + s.get("a.q").Version
	info, err := os.Stat(s.in("a.q"))
	must(t, err)
	must(t, os.WriteFile(s.in("a.q"), []byte("odd"), 0o644))
	must(t, os.Chtimes(s.in("a.q"), info.ModTime(), info.ModTime()))
	s.expect(412, opened, "mine")
	s.expect(412, "PUT api/file?path=a.q", "mine")
	s.holds("a.q", "odd")
	must(t, os.Remove(s.in("a.q")))
	s.expect(412, opened, "mine")
	s.expect(200, "PUT api/file?path=a.q", "mine")
	s.holds("a.q", "mine")
}

func TestWhatIsNotTextIsRefused(t *testing.T) {
	s := serve(t, map[string]string{"data": "a\x00b", "page.png": "<svg xmlns='http://www.w3.org/2000/svg'/>", "huge": ""})
	must(t, syscall.Mkfifo(s.in("pipe"), 0o644))
	must(t, os.Truncate(s.in("huge"), 1<<30))
	for _, name := range []string{"data", "pipe", "."} {
		s.expect(415, "GET api/file?path="+name, "")
	}
	s.expect(413, "GET api/file?path=huge", "")
	s.expect(404, "GET picture/socket?path=absent.png", "")
	s.expect(404, "GET api/file?path=absent", "")
}

func TestAStackIsShownAsAStretchedVolume(t *testing.T) {
	s := serve(t, nil)
	for _, pages := range []int{3, 4, 70} { // the first two could pass for colour
		must(t, datafile.Write(t.Context(), s.in("deep.tif"), func(out *datafile.Output) error {
			stack := tiff.NewWriter(out)
			for page := range pages {
				row := []uint16{1000, 1000, 1500}
				switch page {
				case pages / 2:
					row[1] = 1400
				case pages - 1:
					row[2] = 2000
				}
				must(t, stack.Add(array.Borrow(slices.Repeat(row, 100), []int{1, 300})))
			}
			return stack.Finish()
		}))
		view := url.QueryEscape(`{"kind":"png","figure":"picture"}`)
		shown, err := png.Decode(strings.NewReader(s.expect(200, "GET picture/export?path=deep.tif&view="+view, "")))
		must(t, err)
		level := func(x int) uint8 { return color.GrayModel.Convert(shown.At(x, 0)).(color.Gray).Y }
		if got := [3]uint8{level(0), level(1), level(299)}; got != [3]uint8{0, 102, 128} {
			t.Errorf("the middle of %d pages has the levels %v", pages, got)
		}
	}
}

func TestANewFileTakesAFormatAndNoNullCharacter(t *testing.T) {
	s := serve(t, nil)
	s.expect(200, "PUT api/file?path=a.q&format="+url.QueryEscape("Windows-1252, CRLF"), "é\nb")
	s.save(400, "a.q", "a\x00")
	s.holds("a.q", "\xE9\r\nb")
}

func TestCreateRenameDelete(t *testing.T) {
	s := serve(t, map[string]string{"frame10.q": "10", "Frame2.q": "2", ".git/HEAD": ""})
	s.expect(200, "POST api/create?path=new/a.q", "")
	s.expect(200, "POST api/create?folder&path=z", "")
	s.expect(409, "POST api/create?path=Frame2.q", "")
	s.expect(409, "POST api/rename?path=frame10.q&to=Frame2.q", "")
	s.expect(400, "POST api/rename?path=new&to=new/deeper/x", "")
	s.expect(200, "POST api/rename?path=new&to=z/b/new", "")
	s.holds("Frame2.q", "2")
	for request, want := range map[string]string{
		"GET api/list?path=.": `[{"name":"z","folder":true},{"name":"Frame2.q"},{"name":"frame10.q"}]`,
		"GET api/files":       `{"paths":["Frame2.q","frame10.q","z/b/new/a.q"],"partial":false}`,
	} {
		if got := s.expect(200, request, ""); got != want+"\n" {
			t.Errorf("%s gives %s", request, got)
		}
	}
	s.expect(403, "DELETE api/file?path=.", "")
	s.expect(200, "DELETE api/file?path=z", "")
	s.expect(404, "GET api/list?path=z", "")
}

func TestNothingOutsideTheFolderIsReached(t *testing.T) {
	s := serve(t, map[string]string{"a.q": "", "sub/b.q": ""})
	must(t, os.Symlink("..", s.in("up")))
	must(t, os.Symlink(s.outer, s.in("far")))
	must(t, os.Symlink("../secret.q", s.in("link.q")))
	everything := func() (names []string) {
		must(t, filepath.WalkDir(s.outer, func(name string, _ fs.DirEntry, err error) error {
			names = append(names, name)
			return err
		}))
		return names
	}
	before := everything()
	for _, folder := range []string{"..", "sub/../..", s.outer, "up", "far"} {
		s.expect(403, "GET api/list?path="+url.QueryEscape(folder), "")
		name, fresh := url.QueryEscape(folder+"/secret.q"), url.QueryEscape(folder+"/fresh/x")
		for _, request := range []string{
			"GET api/file?path=" + name, "GET picture/socket?path=" + name, "DELETE api/file?path=" + name,
			"PUT api/file?version=" + digest([]byte(secret)) + "&path=" + name, "PUT api/file?path=" + fresh,
			"POST api/create?path=" + fresh, "POST api/rename?to=mine&path=" + name, "POST api/rename?path=a.q&to=" + fresh,
		} {
			s.expect(403, request, "")
		}
		if stamps := s.expect(200, "POST api/stamps", `["`+folder+`"]`); stamps != "[\"\"]\n" {
			t.Errorf("%s has the stamp %s", folder, stamps)
		}
	}
	s.expect(403, "GET api/file?path=link.q", "")
	s.expect(403, "PUT api/file?path=link.q&version="+digest([]byte(secret)), "")
	if found := s.expect(200, "GET api/files", ""); strings.Contains(found, "secret") {
		t.Errorf("the search finds %s", found)
	}
	if after := everything(); !reflect.DeepEqual(before, after) {
		t.Errorf("the files were %v and are %v", before, after)
	}
	s.expect(200, "DELETE api/file?path=up", "")
	s.holds("../secret.q", secret)
}

func TestOnlyThePageIsAnswered(t *testing.T) {
	s := serve(t, map[string]string{"a.q": "kept"})
	for _, line := range []string{"GET api/file?path=a.q", "DELETE api/file?path=a.q", "GET lsp", "GET dap/start", "GET figures/", "POST api/stop"} {
		for fault, spoil := range map[string]func(*http.Request){
			"no token": func(r *http.Request) {
				_, r.URL.Path, _ = strings.Cut(r.URL.Path[1:], "/")
				r.URL.Path = "/" + r.URL.Path
			},
			"a foreign host":   func(r *http.Request) { r.Host = "other.example" },
			"a foreign origin": func(r *http.Request) { r.Header.Set("Origin", "http://other.example") },
		} {
			method, target, _ := strings.Cut(line, " ")
			request, err := http.NewRequest(method, s.url+target, nil)
			must(t, err)
			spoil(request)
			if status, _ := s.send(request); status != http.StatusForbidden {
				t.Errorf("%s with %s gives %d", line, fault, status)
			}
		}
	}
	s.holds("a.q", "kept")
}

func TestStateOutlastsTheIDEAndIsPrivate(t *testing.T) {
	s := serve(t, map[string]string{"a.q": ""})
	s.expect(200, "PUT api/state?key=../draft", `{"text":"x"}`)
	s.expect(200, "PUT api/state?key=gone", `1`)
	s.expect(200, "PUT api/state?key=gone", `null`)
	s.expect(400, "PUT api/state?key=broken", `{`)
	options := s.options
	options.Path = s.in("a.q")
	next, err := Open(options)
	must(t, err)
	got, err := json.Marshal(next.Workspace())
	if want := `"file":"a.q","devices":null,"state":{"../draft":{"text":"x"}}}`; err != nil || !strings.HasSuffix(string(got), want) {
		t.Errorf("the next IDE starts from %s, %v", got, err)
	}
	must(t, next.Close())
	if info, err := os.Stat(options.StateDir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the state's folder has the mode %v, %v", info.Mode(), err)
	}
}
