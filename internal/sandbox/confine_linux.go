package sandbox

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

var candidates = map[string][]Kind{"auto": {Namespaces, Landlock}, "landlock": {Landlock}}

func helperAttributes(u setup) *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setsid: true}
	if u.Kind != Namespaces {
		return attributes
	}
	attributes.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
	if !u.Network {
		attributes.Cloneflags |= unix.CLONE_NEWNET
	}
	attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP}
	attributes.UidMappings, attributes.GidMappings = sameIDs("/proc/self/uid_map", os.Getuid()), sameIDs("/proc/self/gid_map", os.Getgid())
	return attributes
}

// sameIDs maps ids to themselves: a user's own, and for root all that it has, so that it can work on other users' files.
func sameIDs(mapFile string, own int) []syscall.SysProcIDMap {
	if os.Getuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	text, _ := os.ReadFile(mapFile)
	var ranges []syscall.SysProcIDMap
	for line := range strings.Lines(string(text)) {
		var first, outer, size int64
		if _, err := fmt.Sscan(line, &first, &outer, &size); err == nil {
			ranges = append(ranges, syscall.SysProcIDMap{ContainerID: int(first), HostID: int(first), Size: int(min(size, math.MaxInt))})
		}
	}
	return ranges
}

// confineProcess sets up what the helper and its commands share, and returns the function that keeps mounts in place.
func confineProcess(u setup) (func([]mount) error, error) {
	if u.Kind == Namespaces {
		return enterNamespaces(u)
	}
	return func([]mount) error { return nil }, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

// confineThread takes from the calling thread what commands must not have. The helper's other threads can still mount.
func confineThread(u setup) error {
	if u.Kind == None {
		return nil
	}
	if err := dropCapabilities(u.OverridesOwners); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	// Inside namespaces Landlock is a second layer, which an old kernel may lack.
	if err := restrict(u); err != nil && (u.Kind == Landlock || !errors.Is(err, errNoLandlock)) {
		return err
	}
	// Some systems grant the set-up and then enforce nothing. This write is harmless, and outside.
	if file, err := os.OpenFile("/proc/thread-self/comm", os.O_WRONLY, 0); err == nil {
		_ = file.Close()
		return errors.New("a write outside the workspace succeeded")
	}
	// No command may trace this thread, which shares its memory with those that kept their powers.
	return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
}

func dropCapabilities(overrideOwners bool) error {
	var kept uint32
	if overrideOwners {
		kept = 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_CHOWN
	}
	for capability := range uintptr(64) {
		if kept>>capability&1 == 0 {
			_ = unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) // needs a capability itself; no_new_privs covers the rest
		}
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	kept &= sets[0].Permitted
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return errors.Join(unix.Capset(&header, &sets[0]), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
}
