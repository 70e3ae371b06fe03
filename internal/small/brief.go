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
	// maxTaskBytes is how much of a task is searched for names.
	maxTaskBytes = 2000
	maxTerms     = 6
	// A term that more files hold than this says nothing about where to look.
	maxHolders = 3
)

// mayHoldSecrets matches the files that are never volunteered. The model can still ask for one.
const mayHoldSecrets = `(?i)secret|credential|\.env\b|(npm|net|pypi)rc$|id_(rsa|ecdsa|ed25519)|\.(pem|key|p12|tfvars|tfstate)$`

const contentHeading = "Content of "

// A Caller runs one of helve's tools, under the same checks as a call of the model's.
type Caller func(name, input string) helve.Result

// Brief puts before the user's message what a small model would otherwise guess: the files that the task is about
// and, if list is set, the names of the project's files.
func (t *Turn) Brief(m helve.Message, list bool) helve.Message {
	// Piped input is not the user's words, so it chooses no file.
	words, _, _ := strings.Cut(t.Task, "<stdin>")
	b := briefing{Turn: t, task: text.Head(words, maxTaskBytes), room: maxShownBytes}
	b.files = b.Call.lines("glob", wire.Object{"pattern": "**"})
	if list {
		b.list()
	}
	for _, name := range b.named() {
		b.add(name)
	}
	b.addUnnamed(b.holders())
	b.addUnnamed(b.referredTo())
	if len(b.contents) == 0 && list && len(b.files) <= maxShown {
		b.addUnnamed(b.files)
	}
	b.pointAtCode()
	t.briefed = len(b.shown) > 0
	if t.briefed {
		t.Notify("the model is shown " + strings.Join(b.shown, ", "))
	}
	if b.text.Len() > 0 {
		m.Blocks = append([]helve.Block{note(b.text.String())}, m.Blocks...)
	}
	return m
}

type briefing struct {
	*Turn
	task  string
	files []string
	text  strings.Builder

	tried, shown, contents []string
	room                   int
}

// lines returns the paths that a tool lists, without its remarks.
func (call Caller) lines(tool string, input wire.Object) []string {
	result := call(tool, string(wire.Marshal(input)))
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
		heading, names = "The project's top folder:", b.Call.lines("read_file", wire.Object{"path": "."})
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

// add shows a file while there is room.
func (b *briefing) add(name string) {
	if len(b.contents) == maxShown || len(b.tried) == 4*maxShown || slices.Contains(b.tried, name) {
		return
	}
	if matches(mayHoldSecrets, name) {
		return
	}
	b.tried = append(b.tried, name)
	if content, ok := b.show(name, b.room); ok {
		b.room -= len(content)
		b.shown, b.contents = append(b.shown, name), append(b.contents, content)
		fmt.Fprintf(&b.text, "%s%s:\n%s\n\n", contentHeading, name, fenced(content))
	}
}

// pointAtCode names the code under a failing test. Left to itself, a small model changes the file that the task names.
func (b *briefing) pointAtCode() {
	code := slices.DeleteFunc(slices.Clone(b.shown), func(name string) bool { return matches(testFile, name) })
	if matches(failingTest, b.task) && len(code) > 0 && len(code) < len(b.shown) {
		b.tested = strings.Join(code, " or ")
		fmt.Fprintf(&b.text, "Unless the task says otherwise, the test is right, and the bug is in %s.\n\n", b.tested)
	}
}

// addUnnamed passes over hidden files, which often hold secrets and are seldom what a task is about.
func (b *briefing) addUnnamed(names []string) {
	for _, name := range names {
		if !isHidden(name) {
			b.add(name)
		}
	}
}

// named lists the files that the task names, by their path or by a name that only one file has.
func (b *briefing) named() (names []string) {
	count := map[string]int{}
	for _, file := range b.files {
		count[path.Base(file)]++
	}
	for _, file := range b.files {
		base := path.Base(file)
		byPath := strings.Contains(file, ".") && hasWord(b.task, file)
		byName := count[base] == 1 && looksLikeFile(base) && hasWord(b.task, base)
		if byPath || byName {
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

// holders lists the files that hold one of the task's words, if few files do. The most telling words go first:
// what the task quotes, then what it spells like a name in code, then the rest.
func (b *briefing) holders() (names []string) {
	var terms []string
	for _, pattern := range []string{
		"[\"`“「]([^\"`”」\n]{3,60})[\"`”」]", `\B'([^'\n]{3,60})'\B`,
		`\b([A-Za-z]\w*_\w+|[a-z]+[A-Z]\w+|[A-Z]{4,})\b`, `\b([A-Za-z]{5,})\b`,
	} {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(b.task, maxTerms) {
			if !slices.Contains(terms, match[1]) {
				terms = append(terms, match[1])
			}
		}
	}
	for _, term := range terms[:min(len(terms), maxTerms)] {
		found := b.Call.lines("grep", wire.Object{"pattern": regexp.QuoteMeta(term), "files_only": true, "ignore_case": true})
		if len(found) <= maxHolders {
			names = append(names, found...)
		}
	}
	return names
}

// referredTo lists the files that those shown so far import, as a test does the code that it tests.
func (b *briefing) referredTo() (names []string) {
	var imports strings.Builder
	for line := range strings.Lines(strings.Join(b.contents, "\n")) {
		onLine := func(word string) bool { return hasWord(line, word) }
		if slices.ContainsFunc([]string{"import", "require", "include", "source"}, onLine) {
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
