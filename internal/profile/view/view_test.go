package view

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/profile"
)

func marshal(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestColumns(t *testing.T) {
	got := marshal(t, byColumn([]profile.Transfer{
		{Place: profile.Place{File: "a.q", Line: 3}, ToDevice: true, Count: 1, Bytes: 8, Time: 5},
		{Place: profile.Place{File: "a.q", Line: 4}, Count: 2, Bytes: 16, Time: 7},
	}))
	want := `{"bytes":[8,16],"count":[1,2],"file":{"values":["a.q"],"indices":[0,0]},"line":[3,4],"time":[5,7],"toDevice":[true,false]}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAnEmptyProfileHasEmptyLists(t *testing.T) {
	if text := marshal(t, []any{Of(&profile.Profile{}), CallsOf(&profile.Profile{})}); strings.Contains(text, "null") {
		t.Errorf("the page cannot read %s", text)
	}
}

func TestHeaviestNodesStayATree(t *testing.T) {
	tree := []profile.Node{
		{Parent: -1, Function: 0, Cumulative: 20},
		{Parent: 0, Function: 1, Cumulative: 10},
		{Parent: 1, Function: 2, Cumulative: 1},
		{Parent: 0, Function: 3, Cumulative: 5},
		{Parent: 3, Function: 4, Cumulative: 5},
		{Parent: 4, Function: 5, Cumulative: 5},
	}
	want := []profile.Node{tree[0], tree[1], tree[3], {Parent: 2, Function: 4, Cumulative: 5}}
	if got := heaviestNodes(tree, 4); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
