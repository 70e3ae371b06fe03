package history

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/testenv"
)

func afresh(messages []helve.Message) []helve.Message {
	repaired, _ := new(repairer).repair(messages)
	return repaired
}

func anyHistory(t *rapid.T) []helve.Message {
	one := func(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }
	block := rapid.Custom(func(t *rapid.T) helve.Block {
		return helve.Block{
			Type: helve.BlockType(one(t, "text", "note", "thinking", "call", "call", "result", "result", "image", "odd")),
			ID:   one(t, "", "a", "b", "a.b", "a_b", "call_0001", "调用"),
			Name: one(t, "", "bash", "a b"),
			Text: one(t, "", " \n", "hi", "\xff\xfe", `{"a":1}`, `{"a":"\ud83d"}`, "{\"a\":\"\xff\"}", "{\"a\":\"\n\"}", `{"a":`, `[1]`),
		}
	})
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) helve.Message {
		return helve.Message{Role: helve.Role(one(t, "user", "assistant")), Blocks: rapid.SliceOfN(block, 0, 4).Draw(t, "")}
	}), 0, 8).Draw(t, "history")
}

func repairIsValid(t *rapid.T) {
	stored := anyHistory(t)
	before := fmt.Sprint(stored)
	repaired := afresh(stored)
	if fmt.Sprint(stored) != before || len(repaired)%2 != 1 || !reflect.DeepEqual(afresh(repaired), repaired) {
		t.Fatalf("not pure, not ending with the user, or not idempotent: %v", repaired)
	}
	var open, all []string
	for i, m := range repaired {
		if len(m.Blocks) == 0 || (m.Role == helve.Assistant) != (i%2 == 1) {
			t.Fatalf("message %d is empty or out of turn", i)
		}
		for _, b := range m.Blocks {
			switch {
			case b.Type != helve.ImageBlock && !utf8.ValidString(b.Text) || b.Type == helve.TextBlock && (blank(b.Text) || m.Role == helve.User && len(open) > 0):
				t.Fatalf("bad or misplaced text %q", b.Text)
			case b.Type == helve.CallBlock:
				if b.ID == "" || LegalName(b.ID) != b.ID || slices.Contains(all, b.ID) || !json.Valid([]byte(b.Text)) || b.Text[0] != '{' || b.Text == `{"a":"\ud83d"}` {
					t.Fatalf("bad call %+v", b)
				}
				open, all = append(open, b.ID), append(all, b.ID)
			case b.Type == helve.ResultBlock:
				if len(open) == 0 || open[0] != b.ID || blank(b.Text) {
					t.Fatalf("result %+v is blank or out of order", b)
				}
				open = open[1:]
			}
		}
		if m.Role == helve.User && len(open) > 0 {
			t.Fatalf("unanswered: %v", open)
		}
	}
	// Only the last message, which more results may still join, differs in the repair of a longer session.
	var r repairer
	if shorter, _ := r.repair(stored[:rapid.IntRange(0, len(stored)).Draw(t, "cut")]); !reflect.DeepEqual(shorter[:len(shorter)-1], repaired[:len(shorter)-1]) {
		t.Fatalf("%v does not extend %v", repaired, shorter)
	}
	for _, next := range [][]helve.Message{stored, anyHistory(t)} {
		if remembered, _ := r.repair(next); !reflect.DeepEqual(remembered, afresh(next)) {
			t.Fatalf("memory changed the repair of %v", next)
		}
	}
}

func TestRepairIsValid(t *testing.T) {
	testenv.Seed()
	rapid.Check(t, repairIsValid)
}

func FuzzRepair(f *testing.F) { f.Fuzz(rapid.MakeFuzz(repairIsValid)) }

func TestEachMessageIsEncodedOnce(t *testing.T) {
	count := 0
	e := Encoder{Encode: func(helve.Message, Options, bool) []byte { count++; return []byte("x") }}
	var r helve.Request
	for i := range 50 {
		r.Messages = append(r.Messages, helve.UserMessage(fmt.Sprint(i)))
		_, origin := e.History(r, Options{}, 0)
		r.Messages = append(r.Messages, helve.Message{Role: helve.Assistant, Origin: origin, Blocks: helve.UserMessage("ok").Blocks})
	}
	testenv.Equal(t, count, 99)
}
