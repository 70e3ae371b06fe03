package tui

import (
	"regexp"
	"strings"
	"sync"
)

// spans matches an escape, code, a link, strong text or emphasis. A Markdown library would add a millisecond to every start.
var spans = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\([[:punct:]])|` + "`` ?(.+?) ?``|`([^`]+)`" + `|\[([^\[\]]+)\]\(((?:https?://|[./#]|\w+[./])[^\s()]*)\)` +
		`|\*\*([^\s*]|\S.*?[^\s*]\*?)\*\*|\B\*([^\s*]|[^\s*][^*]*[^\s*])\*\B`)
})

// inline renders the emphasis, code and links in one line. Underscores stay, since they are mostly parts of names.
func inline(line string) string {
	var b strings.Builder
	done := 0
	for _, at := range spans().FindAllStringSubmatchIndex(line, -1) {
		group := func(n int) string { return line[max(at[2*n], 0):max(at[2*n+1], 0)] }
		b.WriteString(line[done:at[0]] + group(1) + cyan.of(group(2)+group(3)) + bold.of(inline(group(6))) + italic.of(inline(group(7))))
		if group(4) != "" {
			b.WriteString(inline(group(4)) + dim.of(" ("+group(5)+")"))
		}
		done = at[1]
	}
	return b.String() + line[done:]
}
