package script

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs its arguments as a command.
type wrapper struct {
	valued   string // its options that take a value
	operands int    // how many operands come before the command
}

var wrappers = map[string]wrapper{
	"env": {valued: "-u -C --unset --chdir"}, "command": {}, "builtin": {}, "exec": {valued: "-a"}, "busybox": {},
	"nohup": {}, "setsid": {}, "time": {valued: "-f -o"}, "nice": {valued: "-n --adjustment"}, "ionice": {valued: "-c -n"},
	"stdbuf": {valued: "-i -o -e"}, "timeout": {valued: "-k -s --signal --kill-after", operands: 1}, "watch": {valued: "-n"},
	"xargs": {valued: "-a -d -E -I -L -n -P -s"}, "flock": {valued: "-w -E", operands: 1}, "chroot": {operands: 1},
	"taskset": {operands: 1}, "strace": {valued: "-e -o -p -s"}, "unshare": {}, "caffeinate": {},
}

var shells = []string{"bash", "sh", "dash", "zsh", "ksh"}

// innerWords returns the command that c runs, if c is a wrapper.
func innerWords(c Command) []string {
	if c.Program() == "find" {
		start := slices.IndexFunc(c.Words, func(word string) bool { return strings.HasPrefix(word, "-exec") || strings.HasPrefix(word, "-ok") })
		if start < 0 {
			return nil
		}
		return c.Words[start+1:]
	}
	w, ok := wrappers[c.Program()]
	if !ok || c.Program() == "command" && hasFlag(c.Words[:min(len(c.Words), 2)], "vV") {
		return nil
	}
	for rest := c.Words[1:]; len(rest) > 0; rest = rest[1:] {
		switch word := rest[0]; {
		case len(rest) > 1 && slices.Contains(strings.Fields(w.valued), word):
			rest = rest[1:]
		case strings.HasPrefix(word, "-") || strings.Contains(word, "="):
		case w.operands > 0:
			w.operands--
		default:
			return rest
		}
	}
	return nil
}

// innerSource returns the shell source that c runs, if any.
func innerSource(c Command, stdin string) string {
	program := c.Program()
	switch {
	case program == "eval":
		return strings.Join(c.Words[1:], " ")
	case program == "trap" && len(c.Words) > 2:
		return c.Words[1]
	case program == "env" && len(c.Words) > 2 && c.Words[1] == "-S":
		return strings.Join(c.Words[2:], " ")
	case !slices.Contains(shells, program):
		return ""
	}
	for i := range c.Words {
		if i > 0 && hasFlag(c.Words[i-1:i+1], "c") {
			return append(operands(c.Words[i:]), "")[0]
		}
	}
	if len(operands(c.Words)) == 0 {
		return stdin
	}
	return ""
}

// hasFlag reports whether the arguments hold one of the short flags, alone or combined, or one of the long ones.
func hasFlag(words []string, short string, long ...string) bool {
	for _, word := range words[min(1, len(words)):] {
		if word == "--" {
			break
		}
		if slices.Contains(long, word) || len(word) > 1 && word[0] == '-' && word[1] != '-' && strings.ContainsAny(word, short) {
			return true
		}
	}
	return false
}

// operands returns the arguments that are not flags.
func operands(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
}
