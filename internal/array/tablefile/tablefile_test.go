package tablefile

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array/filetest"
)

func show(t *Table) string {
	text := fmt.Sprint(strings.Join(t.Names, "|"), " ", t.Numbers)
	for _, cell := range t.Texts {
		text += fmt.Sprintf(" %d,%d=%s", cell.Row, cell.Column, cell.Text)
	}
	return text
}

var tables = map[string]string{
	"Run 3, 2024\na\tb\n1,5\t2\n3,5\t\n":      "a|b [1.5 2 3.5 NaN]",
	"Run; 2024\na,b\n1.5,2\n3,4\n":            "a|b [1.5 2 3 4]",
	"one\ntwo\nthree\nfour\nfive\na;b\n1;2\n": "a|b [1 2]",
	"x,y\n-,[mm]\n1,2\n3,4\n":                 "x|y [1 2 3 4]",
	"x,y\n-,-\n1,2\n3,4\n":                    "x|y [1 2 3 4]",
	"x\n\"\"\n1.5\n":                          "x [NaN 1.5]",
	"x,note\n1,odd\n2,\n3,\n4,\n":             "x|note [1 NaN 2 NaN 3 NaN 4 NaN] 0,1=odd 1,1= 2,1= 3,1=",
	"1,2\n3,4":                                "| [1 2 3 4]",
	"a,b\n1.5,-2e3\n":                         "a|b [1.5 -2000]",
	"a;b\n1,5;2\n3;4,25\n":                    "a|b [1.5 2 3 4.25]",
	"1,234;2,500\n":                           "| [1.234 2.5]",
	"a\tb\n1,5\t2\n":                          "a|b [1.5 2]",
	"sep=|\na|b\n1|2\n":                       "a|b [1 2]",
	"# x y\n 1.5  2\n 3 4\n":                  "x|y [1.5 2 3 4]",
	"1,5 2,5\n3,5 4,5\n":                      "| [1.5 2.5 3.5 4.5]",
	"1, 2\n3, 4\n":                            "| [1 2 3 4]",
	"Run 3, of 2024\n2024,,\n,,\na,b,c\n1,2,3\n\n,,\n4,5,6\n": "a|b|c [1 2 3 4 5 6]",
	"Gain,30\nx,y\n1,2\n3,4\n5,6\n":                           "x|y [1 2 3 4 5 6]",
	"a,b,c\n1,,\n4,NA,6\n7,8,9\n":                             "a|b|c [1 NaN NaN 4 NaN 6 7 8 9]",
	",a,b,\n,1,2,\n":                                          "a|b [1 2]",
	`"a ""x""", "b` + "\n" + `c"` + "\n\"1\",\"2,5\"\n":       "a \"x\"|b\nc [1 2.5]",
	"\"1,234\",\"1,234.5\"\n":                                 "| [1234 1234.5]",
	"1.234;1.234,5\n":                                         "| [1234 1234.5]",
	"1\u00a0234;\u22122;50%;(3);TRUE;-inf\n":                  "||||| [1234 -2 0.5 -3 1 -Inf]",
	"Results of run 3\nvalue\n1.5\n2.5\n":                     "value [1.5 2.5]",
	"name,x\nLe Mans,1\n5\" disk,2\n":                         "name|x [NaN 1 NaN 2] 0,0=Le Mans 1,0=5\" disk",
	"a,b\nx,y\n":                                              "a|b [NaN NaN] 0,0=x 0,1=y",
	"a,b\n1,2\n3,4\n5,6\nsum,12\n":                            "a|b [1 2 3 4 5 6 NaN 12] 3,0=sum",
	"colour,x\n#ff0000,1\n#00ff00,2\n":                        "colour|x [NaN 1 NaN 2] 0,0=#ff0000 1,0=#00ff00",
	"a,b\n1,2\n# a pause\n3,4\n":                              "a|b [1 2 3 4]",
}

func TestParse(t *testing.T) {
	for text, want := range tables {
		if got, err := Parse(text, Options{}); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if show(got) != want {
			t.Errorf("%q: got %q, want %q", text, show(got), want)
		}
	}
}

func TestAmbiguityIsAnErrorThatAnOptionSettles(t *testing.T) {
	for _, test := range []struct {
		text, cause string
		options     Options
		want        string
	}{
		{"a\tb\n1,234\t2\n", `line 2: the mark in "1,234"`, Options{Decimal: '.'}, "a|b [1234 2]"},
		{"1.234;2\n", `line 1: the mark in "1.234"`, Options{Decimal: '.'}, "| [1.234 2]"},
		{"value\n1,5\n2,25\n", `line 2: "1,5" is either one number or two`, Options{Decimal: ','}, "value [1.5 2.25]"},
		{"1,5\n2,05\n", "one number or two", Options{Separator: ','}, "| [1 5 2 5]"},
		{"nm,400,500\n1,2,3\n4,5,6\n", `"header=1"`, Options{Header: 1, HasHeader: true}, "nm|400|500 [1 2 3 4 5 6]"},
	} {
		_, err := Parse(test.text, Options{})
		filetest.WantError(t, err, test.cause)
		if got := show(filetest.Must(Parse(test.text, test.options))); got != test.want {
			t.Errorf("%q: got %q, want %q", test.text, got, test.want)
		}
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	for text, cause := range map[string]string{
		"\n\n":                        "no data",
		"a,b\n":                       "no data below line 1",
		"1.5,2,3\n4,5,6\n7,8":         "line 3 has 2 cells, but the table has 3",
		"1,2\n3,4\n5,6\n7,8\n9,0,1\n": "line 5 has 3 cells",
		"1,2\n3,\"4\n5,6\n":           "line 2: a quote is never closed",
		"1,5;2\n3.5;4\n":              `line 2: "3.5" has another decimal mark than "1,5" on line 1`,
		"x\n#DIV/0!\n1.5\n2\n3\n":     "line 2 has both",
		"x\nabout 2\n1.5\n2\n3\n":     "line 2 has both",
		"10,20\n30,40\n5":             "one number or two",
		"a,b\n1,2x\n3,4\n5,6\n7,8\n":  "line 2 has both",
	} {
		_, err := Parse(text, Options{})
		filetest.WantError(t, err, cause)
	}
}

func TestDropText(t *testing.T) {
	table := filetest.Must(Parse("name,x,y\na,1,2\n,3,4\nb,5,6\n", Options{}))
	if dropped := filetest.Must(table.DropText()); len(dropped) != 1 || show(table) != "x|y [1 2 3 4 5 6]" {
		t.Errorf("dropped %v, and left %s", dropped, show(table))
	}
	for text, cause := range map[string]string{
		"1,2\n3,x\n": `line 2: "x" is not`, "1,2\n3,4\n5,x\n7,8\n": `line 3: "x" is not`, "a,1\nb,2\nTotal,3\n": "line 3 has totals", "a,b\nc,d\n": "not a number",
	} {
		_, err := filetest.Must(Parse(text, Options{})).DropText()
		filetest.WantError(t, err, cause)
	}
}

func TestShortNumbersAreRoundedCorrectly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		text := strconv.FormatFloat(random.NormFloat64()*1000, 'f', random.IntN(12), 64)
		if got, _ := parseNumber(text, '.'); got != filetest.Must(strconv.ParseFloat(text, 64)) {
			t.Fatalf("%s gave %v", text, got)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for _, text := range []string{"=1+1", "+1", "-x", "@a", "\t=a", "007", "1/2", "2024-01-02", "TRUE", "'=a", "NA"} {
		cell := string(AppendText(nil, text))
		got := filetest.Must(Parse("a,b\n"+cell+",1\n", Options{}))
		if !strings.HasPrefix(cell, `"'`) || len(got.Texts) != 1 || got.Texts[0].Text != text {
			t.Errorf("%q was written as %s, and read as %s", text, cell, show(got))
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range tables {
		f.Add(text, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		options := Options{[]rune{0, ',', ' ', '§'}[choice&3], []byte{0, 0, '.', ','}[choice>>2&3], int(choice >> 5), choice&16 != 0}
		table, err := Parse(text, options)
		if err != nil {
			return
		}
		if len(table.Numbers) != table.Rows*len(table.Names) {
			t.Errorf("%d numbers in %d rows of %d", len(table.Numbers), table.Rows, len(table.Names))
		}
		for _, cell := range table.Texts {
			if cell.Row >= table.Rows || cell.Column >= len(table.Names) {
				t.Errorf("%v is outside the table", cell)
			}
		}
		if _, err := table.DropText(); err == nil && (len(table.Texts) > 0 || len(table.Numbers) != table.Rows*len(table.Names)) {
			t.Errorf("without its text it is %s", show(table))
		}
	})
}

func TestPiecesOfALongTableJoin(t *testing.T) {
	const rows = 3 * pieceSize / 10
	long := "a\tb\tc\n" + strings.Repeat("1,234\t7\tx\n\n", rows)
	table := filetest.Must(Parse(long+"0,5\t8\ty\n", Options{}))
	if last := table.Texts[rows]; table.Rows != rows+1 || table.Numbers[0] != 1.234 || table.Numbers[3*rows] != 0.5 || last != (Text{rows, 2, 2*rows + 2, "y"}) {
		t.Errorf("got %d rows from %v, and %v", table.Rows, table.Numbers[0], last)
	}
	_, err := Parse("0.5\t1\t2\n"+strings.Repeat("1\t2\t3\n", 2*rows)+"0,5\t1\t2\n", Options{})
	filetest.WantError(t, err, fmt.Sprintf(`line %d: "0,5" has another decimal mark than "0.5" on line 1`, 2*rows+2))
}
