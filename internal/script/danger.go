package script

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/helve/helve/internal/files"
)

// blocklist maps a program to why a use of it is never allowed, or to "".
var blocklist = map[string]func(Command) string{
	"sudo": asRoot, "sudoedit": asRoot, "doas": asRoot, "pkexec": asRoot,
	"shutdown": stopsMachine, "reboot": stopsMachine, "halt": stopsMachine, "poweroff": stopsMachine,
	"systemctl": func(c Command) string {
		return when(slices.Contains([]string{"reboot", "poweroff", "halt"}, append(operands(c.Words), "")[0]), stopsMachine(c))
	},
	"rm": func(c Command) string {
		return when(hasFlag(c.Words, "rR", "--recursive"), removesEverything(c, operands(c.Words)))
	},
	"find": func(c Command) string {
		return when(len(c.Words) == 3 && c.Words[2] == "-delete", removesEverything(c, c.Words[1:min(2, len(c.Words))]))
	},
	"dd": func(c Command) string {
		var targets []string
		for _, word := range c.Words {
			if target, ok := strings.CutPrefix(word, "of="); ok {
				targets = append(targets, target)
			}
		}
		return writesDevice(c, targets)
	},
	"cp":  func(c Command) string { return writesDevice(c, c.Words[len(c.Words)-1:]) },
	"tee": writesOperands, "shred": writesOperands, "mkfs": writesOperands, "mke2fs": writesOperands,
	"mkswap": writesOperands, "wipefs": writesOperands, "blkdiscard": writesOperands,
}

// Check returns an error if the script must never run.
func (s Script) Check() error {
	if reason := s.blocked(); reason != "" {
		return errors.New("Dangerous command blocked: " + reason)
	}
	return nil
}

func (s Script) blocked() string {
	for _, c := range s.Commands {
		name := c.Program()
		if strings.HasPrefix(name, "mkfs.") {
			name = "mkfs"
		}
		if judge := blocklist[name]; judge != nil && !c.isLocal() && judge(c) != "" {
			return judge(c)
		}
	}
	return writesDevice(Command{}, s.Writes)
}

// isLocal reports whether the program is a project's own, such as ./scripts/shutdown.
func (c Command) isLocal() bool {
	return strings.Contains(c.Words[0], "/") && !strings.HasSuffix(path.Dir(c.Path(c.Words[0])), "bin")
}

func when(condition bool, reason string) string {
	if condition {
		return reason
	}
	return ""
}

func asRoot(c Command) string         { return c.Program() + " runs commands as another user" }
func stopsMachine(c Command) string   { return c.Program() + " would stop the machine" }
func writesOperands(c Command) string { return writesDevice(c, operands(c.Words)) }

func removesEverything(c Command, targets []string) string {
	for _, target := range targets {
		dir := c.Path(target)
		if base := path.Base(dir); base == "*" || base == ".*" || base == "**" {
			dir = path.Dir(dir)
		}
		if target != "" && !strings.Contains(target, Unknown) && (files.Within(dir, path.Clean(files.Home())) || files.HoldsHome(dir)) {
			return "it would remove all of " + dir
		}
	}
	return ""
}

// IsSink reports whether writing to the path stores nothing.
func IsSink(path string) bool {
	return slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, path)
}

var harmlessDevices = strings.Fields("null zero full random urandom stdin stdout stderr tty fd pts shm tcp udp")

func writesDevice(c Command, targets []string) string {
	for _, target := range targets {
		device, ok := strings.CutPrefix(c.Path(target), "/dev/")
		if name, _, _ := strings.Cut(device, "/"); ok && !slices.Contains(harmlessDevices, name) {
			return "it would write to the device /dev/" + strings.ReplaceAll(device, Unknown, "*")
		}
	}
	return ""
}
