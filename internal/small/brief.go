package small

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/text"
	"github.com/helve/helve/internal/wire"
)

// A small model reads slowly and has a small window, so a briefing has these bounds.
const (
	maxListed     = 40
	maxListBytes  = 1200
	maxShown      = 4
	maxShownBytes = 4000
	// maxTaskBytes is how much of a task is searched for names. Piped input may follow it.
	maxTaskBytes = 2000
	maxTerms     = 4
	// A term that more files hold than this says nothing about where to look.
	maxHolders = 3
)

// A Caller runs one of helve's tools, under the same checks as a call of the model's.
type Caller func(name, input string) helve.Result

// Brief returns what a small model would otherwise guess: the files that the task is about and,
// if list is set, the names of the project's files. It returns "" if there is nothing to say.
func Brief(task string, list bool, call Caller) string {
	b := briefing{call: call, task: text.Head(task, maxTaskBytes), room: maxShownBytes}
	b.files = b.lines("glob", wire.Object{"pattern": "**"})
	if list {
		b.list()
	}
	for _, name := range b.named() {
		b.show(name)
	}
	for _, name := range slices.Concat(b.holders(), b.referredTo()) {
		if !isHidden(name) {
			b.show(name)
		}
	}
	return b.text.String()
}

type briefing struct {
	call  Caller
	task  string
	files []string
	text  strings.Builder

	tried, contents []string
	room            int
}

// lines returns the paths that a tool lists, without its remarks.
func (b *briefing) lines(tool string, input wire.Object) []string {
	result := b.call(tool, string(wire.Marshal(input)))
	if result.IsError {
		return nil
	}
	return slices.DeleteFunc(strings.Split(result.Text, "\n"), func(line string) bool {
		return line == "" || strings.HasPrefix(line, "No files match") || strings.HasPrefix(line, "No matches") ||
			strings.HasPrefix(line, "... (") || strings.HasPrefix(line, "(the folder is empty")
	})
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.Contains(name, "/.") }

// list names every file of a small project, and the top folder of a larger one.
func (b *briefing) list() {
	heading, names := "The project's files:", slices.DeleteFunc(slices.Clone(b.files), isHidden)
	if len(b.files) > maxListed {
		heading, names = "The project's top folder:", b.lines("read_file", wire.Object{"path": "."})
		names = slices.DeleteFunc(names, isHidden)
	}
	if len(names) == 0 {
		return
	}
	b.text.WriteString(heading + "\n")
	for i, name := range names {
		if i == maxListed || b.text.Len()+len(name) > maxListBytes {
			fmt.Fprintf(&b.text, "... and %d more\n", len(names)-i)
			break
		}
		b.text.WriteString(name + "\n")
	}
	b.text.WriteString("\n")
}

// show adds a file's content, if it can be read and fits whole. A model that saw a part might write back only that.
func (b *briefing) show(name string) {
	if len(b.contents) == maxShown || len(b.tried) == 4*maxShown || slices.Contains(b.tried, name) {
		return
	}
	b.tried = append(b.tried, name)
	result := b.call("read_file", string(wire.Marshal(wire.Object{"path": name})))
	if result.IsError || len(result.Images) > 0 || len(result.Text) > b.room {
		return
	}
	b.room -= len(result.Text)
	b.contents = append(b.contents, result.Text)
	fmt.Fprintf(&b.text, "Content of %s:\n```\n%s\n```\n\n", name, strings.TrimRight(result.Text, "\n"))
}

// named lists the files that the task names, by their path or by a name that only one file has.
func (b *briefing) named() (names []string) {
	count := map[string]int{}
	for _, file := range b.files {
		count[path.Base(file)]++
	}
	for _, file := range b.files {
		base := path.Base(file)
		if strings.Contains(file, ".") && hasWord(b.task, file) || count[base] == 1 && looksLikeFile(base) && hasWord(b.task, base) {
			names = append(names, file)
		}
	}
	// The listing of a large project is cut short, so a path may be missing from it.
	for _, word := range regexp.MustCompile(`[\w./-]+\.[A-Za-z]\w*`).FindAllString(b.task, maxShown) {
		if count[path.Base(word)] == 0 {
			names = append(names, path.Clean(word))
		}
	}
	return names
}

// looksLikeFile is false for a name such as "test", which a task may use as a plain word.
func looksLikeFile(name string) bool {
	return strings.Contains(name, ".") || name != strings.ToLower(name)
}

// holders lists the files that hold something which the task quotes, or spells like a name in code.
func (b *briefing) holders() (names []string) {
	terms := regexp.MustCompile("[\"`“「]([^\"`”」\n]{3,60})[\"`”」]|\\B'([^'\n]{3,60})'\\B|" +
		`\b([A-Za-z]\w*_\w+|[a-z]+[A-Z]\w+|[A-Z]{4,})\b`)
	for _, match := range terms.FindAllStringSubmatch(b.task, maxTerms) {
		pattern := regexp.QuoteMeta(strings.Join(match[1:], ""))
		if found := b.lines("grep", wire.Object{"pattern": pattern, "files_only": true}); len(found) <= maxHolders {
			names = append(names, found...)
		}
	}
	return names
}

// referredTo lists the files that those shown so far import, as a test does the code that it tests.
func (b *briefing) referredTo() (names []string) {
	var imports strings.Builder
	for line := range strings.Lines(strings.Join(b.contents, "\n")) {
		if slices.ContainsFunc([]string{"import", "require", "include", "source"}, func(w string) bool { return hasWord(line, w) }) {
			imports.WriteString(line)
		}
	}
	for _, file := range b.files {
		if stem := strings.TrimSuffix(path.Base(file), path.Ext(file)); stem != "" && hasWord(imports.String(), stem) {
			names = append(names, file)
		}
	}
	return names
}

// hasWord reports whether the word stands in the text, and not inside a longer name. Chinese needs no space around it.
func hasWord(text, word string) bool {
	inName := func(c byte) bool {
		return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	}
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || !inName(text[start-1])) && (end == len(text) || !inName(text[end])) {
			return true
		}
		from = start + 1
	}
}
