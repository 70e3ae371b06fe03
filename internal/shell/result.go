package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/sandbox"
)

// These are the words, in lower case, by which programs report what a sandbox refuses.
var (
	// A guarded file gives these, and git may exit 0 despite them.
	mountSigns   = []string{"read-only file system", "device or resource busy"}
	fileSigns    = []string{"permission denied", "operation not permitted", "eacces", "erofs", "readonly database"}
	networkSigns = []string{"network is unreachable", "could not resolve", "couldn't resolve", "name resolution", "name or service not known",
		"no such host", "connection refused", "failed to connect", "couldn't connect", "cannot connect", "enotfound", "eai_again", "enetunreach", "econnrefused"}
)

// result adds to the output of an ended command how it ended, and whether the sandbox may be why.
func (s *Shell) result(r *running, output string) helve.Result {
	lines := []string{output}
	failed := r.Status != 0
	if failed {
		lines = append(lines, "("+r.ending()+")")
	}
	for _, path := range r.Removed {
		lines = append(lines, fmt.Sprintf("[The sandbox moved %s aside: commands may not add git hooks or config.]", path))
	}
	hint := s.hint(r.policy, strings.ToLower(output), failed)
	if r.Status.ExitStatus() == notFoundStatus {
		hint = cmp.Or(missingProgram(output), hint)
	}
	if hint != "" {
		lines = append(lines, "["+hint+"]")
	}
	return helve.Result{Text: strings.Join(lines, "\n"), IsError: failed}
}

func (r *running) ending() string {
	if r.Status.Signaled() {
		return fmt.Sprintf("killed by signal %s", unix.SignalName(r.Status.Signal()))
	}
	return fmt.Sprintf("exit code %d", r.Status.ExitStatus())
}

func (s *Shell) hint(policy sandbox.Policy, output string, failed bool) string {
	shows := func(signs []string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
	}
	files := shows(mountSigns) || failed && shows(fileSigns)
	switch {
	case policy.Unconfined:
		return ""
	case files && policy.ReadOnly:
		return "The sandbox may have caused this: the workspace is read-only for this command."
	case files:
		return `The sandbox may have caused this: it refuses secrets, git's hooks and config, and writes outside the workspace. If the task needs that, repeat the call with access "full", and the user is asked.`
	case failed && !policy.Network && shows(networkSigns) && s.box.Kind(policy) != sandbox.Landlock:
		return `The sandbox may have caused this: it has no network beyond its own servers. If the task needs one, repeat the call with access "network", and the user is asked.`
	}
	return ""
}
