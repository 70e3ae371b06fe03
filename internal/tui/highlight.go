package tui

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Colouring needs only comments, strings, numbers and keywords. A lexer for each language would add to every start.
var commentMarks = map[string]string{
	"//": "go c cpp c++ h java js jsx javascript ts tsx typescript rust rs swift kotlin kt scala csharp cs php dart zig json jsonc css",
	"#":  "python py sh bash shell zsh console ruby rb perl yaml yml toml make makefile dockerfile r elixir nix ini",
	"--": "sql lua haskell hs",
}

const keywords = `and as async await break case catch chan class const continue def default defer del do done elif else enum esac except
export extends false False fi finally fn for from func function go if impl import in interface is lambda let local loop map match mod mut
new nil None not null or package pass private pub public raise range return select self static struct switch then this throw trait true True
try type use var void while with yield SELECT FROM WHERE JOIN INSERT UPDATE DELETE CREATE TABLE`

var tokenPatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	patterns := map[string]*regexp.Regexp{}
	for mark, languages := range commentMarks {
		pattern := regexp.MustCompile(`((?:^|\s)` + mark + `.*|/\*.*?\*/)|("(?:\\.|[^"\\])*"|\B'(?:\\.|[^'\\])*'|` + "`[^`]*`" +
			`)|(\b\d[\w.]*)|\b(` + strings.Join(strings.Fields(keywords), "|") + `)\b`)
		for language := range strings.FieldsSeq(languages) {
			patterns[language] = pattern
		}
	}
	return patterns
})

// highlight colours one line of code, and changes nothing else in it.
func highlight(line, language string) string {
	if language == "diff" || language == "patch" {
		return colourDiff(line, true)[0]
	}
	pattern := tokenPatterns()[language]
	if pattern == nil || len(line) > 2000 {
		return line
	}
	var b strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringSubmatchIndex(line, -1) {
		group := slices.IndexFunc(at[2:], func(offset int) bool { return offset >= 0 }) / 2
		b.WriteString(line[done:at[0]] + []style{dim, green, cyan, magenta}[group].of(line[at[0]:at[1]]))
		done = at[1]
	}
	return b.String() + line[done:]
}
