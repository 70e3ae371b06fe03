package small

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/script"
	"github.com/helve/helve/internal/wire"
)

const (
	// maxEcho is the size of the largest file that is shown again after an edit, and that a model is told to write anew.
	maxEcho = 1500
	// maxLeftovers is how many places are listed where an old name still stands.
	maxLeftovers = 6
)

type runFunc = func(context.Context, helve.Call) (helve.Result, error)

// editing wraps edit_file. A small model copies too little or the wrong text, and cannot picture what an edit has done.
// So an edit with several places changes none, and each result shows the file and the surest way on.
func (t *Turn) editing(run runFunc) runFunc {
	return func(ctx context.Context, call helve.Call) (helve.Result, error) {
		argument := func(name string) string { return gjson.GetBytes(call.Input, name).String() }
		path, old := argument("path"), argument("old_text")
		if old != "" && argument("replace_all") == "" {
			before := t.Peek.read(path)
			if places := strings.Count(before.Text, old); places > 1 && !before.IsError {
				refusal := fmt.Errorf("old_text stands in %d places in %s, so nothing was changed", places, path)
				return helve.Result{Text: cmp.Or(t.rewrite(path), onePlace)}, refusal
			}
		}
		result, err := run(ctx, call)
		result = result.WithError(err)
		if result.IsError {
			// The advice to copy the text again only leads such a model round in circles.
			reason, help, _ := strings.Cut(result.Text, "\n")
			if strings.Contains(reason, "Text not found") || strings.Contains(reason, "old_text") {
				if holder := t.holderOf(old); holder != "" && holder != path {
					reason, path = reason+". It is in "+holder, holder
				}
				result.Text = reason + "\n" + cmp.Or(t.rewrite(path), help)
			}
			return result, nil
		}
		if content, ok := t.show(path, maxEcho); ok {
			result.Text += "\nIt now holds:\n" + fenced(content)
		}
		result.Text += t.leftovers(old, argument("new_text"))
		return result, nil
	}
}

const onePlace = "To change one, copy its whole line into old_text. To change them all, call bash with sed."

// rewrite returns the advice to write a short file anew, which a small model does better than an edit.
func (t *Turn) rewrite(path string) string {
	content, ok := t.show(path, maxEcho)
	if !ok {
		return ""
	}
	return fmt.Sprintf("%s still holds:\n%s\nDo not call edit_file again. Call write_file with the whole new content of %[1]s.",
		path, fenced(content))
}

// holderOf returns the one file in the project that holds the text's first line, or "".
func (t *Turn) holderOf(text string) string {
	const shortest = 8
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if len(line) < shortest {
		return ""
	}
	holders := t.Call.lines("grep", wire.Object{"pattern": regexp.QuoteMeta(line), "files_only": true})
	if len(holders) != 1 || isHidden(holders[0]) || matches(mayHoldSecrets, holders[0]) {
		return ""
	}
	return holders[0]
}

func (call Caller) read(path string) helve.Result {
	return call("read_file", string(wire.Marshal(wire.Object{"path": path})))
}

// show returns a file for the model, if it is text and fits whole. A model that saw a part might write back only that.
func (t *Turn) show(path string, room int) (content string, ok bool) {
	if peeked := t.Peek.read(path); peeked.IsError || len(peeked.Images) > 0 || len(peeked.Text) > room {
		return "", false
	}
	result := t.Call.read(path)
	return result.Text, !result.IsError
}

func fenced(content string) string { return "```\n" + strings.TrimRight(content, "\n") + "\n```" }

// leftovers says where a name still stands that an edit has replaced with another, if the task names them both.
func (t *Turn) leftovers(old, replacement string) string {
	name := regexp.MustCompile(`[A-Za-z_]\w{2,}`)
	onlyIn := func(text, other string) []string {
		return slices.DeleteFunc(name.FindAllString(text, -1), func(word string) bool {
			return hasWord(other, word) || !hasWord(t.Task, word)
		})
	}
	gone, come := onlyIn(old, replacement), onlyIn(replacement, old)
	if len(gone) == 0 || len(come) == 0 {
		return ""
	}
	places := t.Call.lines("grep", wire.Object{"pattern": `\b` + gone[0] + `\b`})
	var holders []string
	for _, place := range places {
		holder, _, _ := strings.Cut(place, ":")
		holders = append(holders, script.Quote("./"+holder))
	}
	private := slices.ContainsFunc(holders, func(holder string) bool { return matches(mayHoldSecrets, holder) })
	if len(places) == 0 || len(places) > maxLeftovers || private {
		return ""
	}
	report := fmt.Sprintf("\nYou may not be done. %s is still here:\n%s", gone[0], strings.Join(places, "\n"))
	// The command is safe only if the name is no part of a longer one. Perl edits in place alike on every system.
	if len(t.Call.lines("grep", wire.Object{"pattern": `\w` + gone[0] + "|" + gone[0] + `\w`, "files_only": true})) == 0 {
		report += fmt.Sprintf("\nTo change them all, call bash with: perl -pi -e s/%s/%s/g %s",
			gone[0], come[0], strings.Join(slices.Compact(holders), " "))
	}
	return report
}
