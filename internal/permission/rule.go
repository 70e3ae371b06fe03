package permission

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/script"
)

// A Rule names tools and, in brackets, may narrow that to some commands or paths.
type Rule struct{ tool, pattern string }

func (r Rule) String() string {
	if r.pattern == "" {
		return r.tool
	}
	return r.tool + "(" + r.pattern + ")"
}

// ParseRules reads rules such as bash(go test *), write_file(docs/**) and mcp__db__*.
func ParseRules(texts []string) ([]Rule, error) {
	var rules []Rule
	for _, text := range texts {
		tool, rest, narrowed := strings.Cut(strings.TrimSpace(text), "(")
		pattern, closed := strings.CutSuffix(rest, ")")
		r := Rule{strings.TrimSpace(tool), strings.TrimSpace(pattern)}
		if !regexp.MustCompile(`^[\w*-]+$`).MatchString(r.tool) || narrowed && (!closed || r.pattern == "") {
			return nil, fmt.Errorf("%q is not a rule; write TOOL or TOOL(PATTERN), such as bash(go test *) or write_file(docs/**)", text)
		}
		rules = append(rules, r)
	}
	return rules, nil
}

// names reports whether the rule speaks of the tool.
func (r Rule) names(tool string) bool {
	return wildcard(strings.ToLower(r.tool), strings.ToLower(tool))
}

// wildcard matches text against a pattern in which * stands for anything and \* for a star.
func wildcard(pattern, text string) bool {
	parts := strings.Split(strings.ReplaceAll(pattern, `\*`, "\x00"), "*")
	for i, part := range parts {
		part = strings.ReplaceAll(part, "\x00", "*")
		at := strings.Index(text, part)
		if i == len(parts)-1 {
			return text == part || i > 0 && strings.HasSuffix(text, part)
		} else if at < 0 || i == 0 && at > 0 {
			return false
		}
		text = text[at+len(part):]
	}
	return false
}

func (r Rule) matchesWords(words []string) bool {
	line := strings.Join(words, " ")
	return wildcard(r.pattern, line) || strings.HasSuffix(r.pattern, " *") && wildcard(strings.TrimSuffix(r.pattern, " *"), line)
}

// matchesPath judges a path both as relative to the workspace and as absolute.
func (r Rule) matchesPath(dir, absolute string) bool {
	pattern := strings.TrimSuffix(strings.TrimPrefix(r.pattern, "./"), "/")
	subject := absolute
	if strings.HasPrefix(pattern, "~/") {
		pattern = files.Real(files.Home()) + pattern[1:]
	} else if !path.IsAbs(pattern) {
		if !files.Within(dir, absolute) {
			return false
		}
		subject = strings.TrimPrefix(absolute[len(dir):], "/")
	}
	return doublestar.MatchUnvalidated(pattern, subject) || strings.HasSuffix(r.pattern, "/") && doublestar.MatchUnvalidated(pattern+"/**", subject)
}

// A subject is a call as rules see it.
type subject struct {
	tool   string
	dir    string
	paths  []string // resolved
	script *script.Script
}

// deniedBy returns a rule that matches any part of the call, however it is wrapped or spelt.
func (s subject) deniedBy(rules []Rule) (Rule, bool) {
	for _, r := range rules {
		if !r.names(s.tool) {
			continue
		}
		if r.pattern == "" || slices.ContainsFunc(s.paths, func(p string) bool { return r.matchesPath(s.dir, p) }) {
			return r, true
		}
		// What does not parse cannot be shown to be free of the denied command.
		if s.script != nil && (s.script.Partial || slices.ContainsFunc(s.script.Commands, func(c script.Command) bool {
			return len(c.Words) > 0 && (r.matchesWords(c.Words) || r.matchesWords(append([]string{c.Program()}, c.Words[1:]...)))
		})) {
			return r, true
		}
	}
	return Rule{}, false
}

// allowedBy reports whether every part of the call, as written, matches a rule.
func (s subject) allowedBy(rules []Rule) bool {
	some := func(matches func(Rule) bool) bool {
		return slices.ContainsFunc(rules, func(r Rule) bool { return r.names(s.tool) && matches(r) })
	}
	if some(func(r Rule) bool { return r.pattern == "" }) {
		return true
	}
	if s.script != nil {
		commands, coverable := s.commands()
		return coverable && !slices.ContainsFunc(commands, func(words []string) bool {
			return !some(func(r Rule) bool { return r.matchesWords(words) })
		})
	}
	return len(s.paths) > 0 && !slices.ContainsFunc(s.paths, func(p string) bool {
		return !some(func(r Rule) bool { return r.matchesPath(s.dir, p) })
	})
}

// commands lists what a set of rules must match, and whether matching that covers the whole script.
func (s subject) commands() (commands [][]string, coverable bool) {
	for _, c := range s.script.Commands {
		if !c.Inner {
			commands = append(commands, slices.Concat(c.Assignments, c.Words))
		}
	}
	writes := slices.ContainsFunc(s.script.Writes, func(p string) bool { return !script.IsSink(p) })
	return commands, len(commands) > 0 && !writes && !s.script.Partial
}

// withSubcommands are programs whose first argument says what they do.
var withSubcommands = strings.Fields("go git npm pnpm yarn bun cargo make mvn gradle dotnet pip uv poetry docker kubectl")

// narrowRules returns the narrowest useful rules that allow the call, or none if no rule can.
func (s subject) narrowRules(exact bool) []Rule {
	var rules []Rule
	if s.script == nil {
		for _, p := range s.paths {
			rules = append(rules, Rule{s.tool, files.EscapeGlob(strings.TrimPrefix(p, s.dir+"/"))})
		}
		if rules == nil {
			return []Rule{{tool: s.tool}}
		}
	} else if commands, coverable := s.commands(); coverable {
		for _, words := range commands {
			pattern := strings.ReplaceAll(strings.Join(words, " "), "*", `\*`)
			if !exact && len(words) > 1 && slices.Contains(withSubcommands, words[0]) && regexp.MustCompile(`^[a-z][\w-]*$`).MatchString(words[1]) {
				pattern = words[0] + " " + words[1] + " *"
			}
			rules = append(rules, Rule{s.tool, pattern})
		}
	}
	if slices.ContainsFunc(rules, func(r Rule) bool {
		return strings.ContainsAny(r.pattern, script.Unknown+"\r\n") || r.pattern == "" || r.pattern != strings.TrimSpace(r.pattern)
	}) {
		return nil
	}
	return slices.Compact(rules)
}
