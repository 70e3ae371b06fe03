// Package script finds the commands in a bash script, so that they can be judged. It never runs them.
package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/helve/helve/internal/files"
)

// Unknown stands in a word for a part whose value only bash will know.
const Unknown = "\x00"

// maxDepth bounds scripts within scripts, and wrappers within wrappers.
const maxDepth = 16

// A Command is a program and its arguments.
type Command struct {
	// Assignments are the NAME=value words before it.
	Assignments []string
	// Words are without their quotes. There are none in a bare assignment.
	Words []string
	// Dir is where it runs, as far as the cd commands before it tell.
	Dir string
	// Inner marks a command that another one runs, such as env or bash -c.
	Inner bool
}

// Program is the command's name without its folder.
func (c Command) Program() string {
	if len(c.Words) == 0 {
		return ""
	}
	return path.Base(c.Words[0])
}

// Path returns the absolute path that an argument names.
func (c Command) Path(argument string) string {
	if path.IsAbs(argument) {
		return path.Clean(argument)
	}
	return path.Join(c.Dir, argument)
}

// A Script is what some shell source would do.
type Script struct {
	Commands []Command
	// Writes are the paths that output is redirected into.
	Writes []string
	// Partial says that the source did not parse, so there may be more commands.
	Partial bool

	dir string
}

// Parse reads source as if it ran in dir.
func Parse(source, dir string) Script {
	s := Script{dir: dir}
	s.parse(source, 0)
	return s
}

func (s *Script) parse(source string, depth int) {
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil || depth > maxDepth {
		s.Partial = true
		// Bash runs the lines before a mistake, and may accept what this parser does not.
		if lines := strings.Split(source, "\n"); len(lines) > 1 && depth <= maxDepth {
			for _, line := range lines {
				s.parse(line, depth)
			}
		}
		return
	}
	s.walk(file, depth)
}

// walk finds the statements below root. A cd lasts until the end of its subshell.
func (s *Script) walk(root syntax.Node, depth int) {
	defer func(dir string) { s.dir = dir }(s.dir)
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.statement(node, depth)
		case *syntax.Subshell, *syntax.CmdSubst:
			if node != root {
				s.walk(node, depth)
				return false
			}
		}
		return true
	})
}

var writingRedirects = []syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll, syntax.RdrClob, syntax.RdrInOut, syntax.DplOut}

func (s *Script) statement(statement *syntax.Stmt, depth int) {
	c, stdin := Command{Dir: s.dir, Inner: depth > 0}, ""
	for _, r := range statement.Redirs {
		target := value(r.Word)
		if r.Hdoc != nil {
			stdin = value(r.Hdoc)
		} else if r.Op == syntax.WordHdoc {
			stdin = target
		} else if slices.Contains(writingRedirects, r.Op) && (r.Op != syntax.DplOut || strings.Trim(target, "0123456789-") != "") {
			s.Writes = append(s.Writes, c.Path(target))
		}
	}
	switch node := statement.Cmd.(type) {
	case *syntax.CallExpr:
		c.Assignments = assignments(node.Assigns)
		for _, word := range node.Args {
			c.Words = append(c.Words, value(word))
		}
	case *syntax.DeclClause:
		c.Words = append([]string{node.Variant.Value}, assignments(node.Args)...)
	default:
		return
	}
	s.add(c, stdin, depth)
}

// add records c and whatever it runs in turn.
func (s *Script) add(c Command, stdin string, depth int) {
	s.Commands = append(s.Commands, c)
	if c.Program() == "cd" {
		s.dir = c.Path(append(operands(c.Words), files.Home())[0])
		if slices.Contains(c.Words, "-") || strings.Contains(s.dir, Unknown) {
			s.dir = strings.Repeat("/"+Unknown, maxDepth) // no number of .. leads out of the unknown
		}
	}
	if depth > maxDepth {
		s.Partial = true
	} else if source := innerSource(c, stdin); source != "" {
		s.parse(strings.ReplaceAll(source, Unknown, "${unknown}"), depth+1)
	} else if words := innerWords(c); len(words) > 0 {
		s.add(Command{Words: words, Dir: c.Dir, Inner: true}, stdin, depth+1)
	}
}

func assignments(nodes []*syntax.Assign) []string {
	var words []string
	for _, a := range nodes {
		if a.Name != nil {
			words = append(words, a.Name.Value+"="+value(a.Value))
		} else {
			words = append(words, value(a.Value))
		}
	}
	return words
}

// value returns a word as the program would get it. It knows the home folder, and no other expansion.
func value(word *syntax.Word) string {
	if word == nil || len(word.Parts) == 0 {
		return ""
	}
	text := join(word.Parts, false)
	if first, ok := word.Parts[0].(*syntax.Lit); ok && (first.Value == "~" || strings.HasPrefix(first.Value, "~/")) {
		return files.Home() + text[1:]
	}
	return text
}

func join(parts []syntax.WordPart, quoted bool) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(p.Value); i++ {
				if p.Value[i] == '\\' && i+1 < len(p.Value) && (!quoted || strings.Contains("\"\\$`", p.Value[i+1:i+2])) {
					i++
				}
				b.WriteByte(p.Value[i])
			}
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			b.WriteString(join(p.Parts, true))
		case *syntax.ParamExp:
			if p.Param != nil && p.Param.Value == "HOME" && !p.Length && p.Repl == nil && p.Slice == nil {
				b.WriteString(files.Home())
			} else {
				b.WriteString(Unknown)
			}
		default:
			b.WriteString(Unknown)
		}
	}
	return b.String()
}

// Quote spells a word so that bash would read it back as it is.
func Quote(word string) string {
	quoted, _ := syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash) // only a NUL cannot be quoted
	return quoted
}
