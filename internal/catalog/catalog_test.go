package catalog

import (
	"fmt"
	"testing"

	"github.com/helve/helve"
	. "github.com/helve/helve/internal/testenv"
)

func TestAModelIsKnownHoweverAGatewaySpellsIt(t *testing.T) {
	for _, name := range []string{
		"anthropic/claude-sonnet-5.6:beta", "us.anthropic.claude-sonnet-5-6-v1:0",
		"Claude-Sonnet-5-6[1m]", "claude-sonnet-5-6-20261021", "claude-sonnet-5-6@20261021",
	} {
		Equal(t, Find(name).ID, "claude-sonnet-5-6")
	}
	Equal(t, Find("claude-sonnet-5-6-distilled-3b").ID, "")
}

func TestPrices(t *testing.T) {
	cost := func(model string, u helve.Usage) string { return fmt.Sprintf("%.3f", Find(model).Price.Of(u)) }
	Equal(t, cost("claude-sonnet-5-6", helve.Usage{CacheRead: 1e6, CacheWrite: 1e6}), "2.600")
	Equal(t, cost("claude-haiku-5-5", helve.Usage{Input: 100_000, Output: 10_000}), "0.015")
	Equal(t, cost("claude-haiku-5-5", helve.Usage{Input: 100_000, CacheRead: 100_000, Output: 10_000}), "0.080")
}
