package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
)

// ownProgram works even after the binary has been replaced on disk.
func ownProgram() string { return "/proc/self/exe" }

// family lists the living processes in the session of leader, and their descendants. It leaves out the helper itself.
func family(leader int) []int {
	self := os.Getpid()
	children := map[int][]int{}
	found := map[int]bool{}
	var queue []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		var state string
		var parent, group, session int
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group, &session); err != nil || state == "Z" {
			continue
		}
		if children[parent] = append(children[parent], pid); session == leader {
			queue = append(queue, pid)
		}
	}
	var pids []int
	for ; len(queue) > 0; queue = queue[1:] {
		if pid := queue[0]; !found[pid] {
			if found[pid], queue = true, append(queue, children[pid]...); pid != self {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// endAll kills every descendant. The helper is their subreaper, so none can slip away by setsid or a double fork.
func (*server) endAll() {
	if os.Getpid() == 1 {
		return // the kernel empties a pid namespace when its first process ends
	}
	for range 200 {
		pids := family(os.Getpid())
		if len(pids) == 0 {
			return
		}
		signalAll(pids, syscall.SIGKILL)
		time.Sleep(time.Millisecond)
	}
}
