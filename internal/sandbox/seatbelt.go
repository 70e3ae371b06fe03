package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helve/helve/internal/workspace"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// seatbeltProfile says to macOS what the namespaces say to Linux. A later rule beats an earlier one.
func seatbeltProfile(u setup, g workspace.Guards) string {
	var profile strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	rule := func(action, filter string, paths ...string) {
		for _, path := range paths {
			fmt.Fprintf(&profile, "(%s (%s \"%s\"))\n", action, filter, quote(path))
		}
	}
	profile.WriteString(`(version 1)
(allow default)
(deny file-write* lsopen appleevent-send job-creation)
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|stdout|stderr|dtracehelper)$"))
(deny network*)
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`)
	if u.Network {
		profile.WriteString("(allow network* (local ip) (remote ip) (literal \"/private/var/run/mDNSResponder\"))\n")
	}
	rule("allow file-write* network*", "subpath", u.Writable...)
	rule("deny file-write*", "subpath", slices.Concat(g.Frozen, g.Absent)...)
	for _, path := range g.Frozen {
		rule("deny file-write-unlink", "literal", filepath.Dir(path))
	}
	rule("deny file-read-data file-write*", "subpath", slices.Concat(g.Hidden, g.Filtered)...)
	return profile.String()
}
