package sandbox

import (
	"testing"

	"github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/workspace"
)

func TestSeatbeltQuotesPathsAndDeniesLast(t *testing.T) {
	profile := seatbeltProfile(setup{Writable: []string{`/a") (allow`}}, workspace.Guards{Hidden: []string{"/h/.ssh"}})
	testenv.Contains(t, profile, `(subpath "/a\") (allow"))`+"\n"+`(deny file-read-data file-write* (subpath "/h/.ssh"))`, "!(remote ip) ")
}
