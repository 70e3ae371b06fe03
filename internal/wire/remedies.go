package wire

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/helve/helve"
)

// leastOutput is the lowest that a limit on the reply is taken. A smaller number in a refusal is something else.
const leastOutput = 1000

// A rejection is a failure together with what was sent.
type rejection struct {
	*Error
	request helve.Request
	// size is that of the request's body, in bytes.
	size int
}

func noImages(h *Habits, _ rejection)          { h.Images.None = true }
func keepThinking(h *Habits, _ rejection)      { h.KeepThinking = true }
func fillThinking(h *Habits, _ rejection)      { h.FillThinking = true }
func fillSignatures(h *Habits, _ rejection)    { h.FillSignatures = true }
func shortIDs(h *Habits, _ rejection)          { h.ShortIDs = true }
func replyAfterResults(h *Habits, _ rejection) { h.ReplyAfterResults = true }

func forgetThinking(h *Habits, r rejection) {
	h.Resets++
	h.KeepThinking = false
	h.FillSignatures = h.FillSignatures || r.Says(`thought.?signature`)
}

// fewerImages keeps the newest: as many as the server says, or else half.
// An image that is refused for its size even when it is alone gives way to a note, and the others come back.
func fewerImages(h *Habits, r rejection) {
	images := h.Images.Sent(r.request.Messages)
	ofSize := r.Says(`large|\bbig|size|bytes|[mk]i?b\b|pixel|px\b|dimension|resolution|过大`) || tooLarge(r.Status)
	switch named := r.largestBelow(len(images)); {
	case len(images) > 1 && named > 0 && !ofSize:
		h.Images.Count = named
	case len(images) > 1:
		h.Images.Count = len(images) / 2
	case len(images) == 1 && ofSize:
		h.Images.Count = 0
		h.Images.Refuse(images[0])
	}
}

// refuseImages leaves out the older images, and then the newest too. Later ones are tried afresh.
func refuseImages(h *Habits, r rejection) {
	images := h.Images.Sent(r.request.Messages)
	for i, image := range images {
		if i == 0 || i < len(images)-1 {
			h.Images.Refuse(image)
		}
	}
}

// fewerImagesIfBulky leaves a request that is mostly words to compaction.
func fewerImagesIfBulky(h *Habits, r rejection) {
	bulk := 0
	for _, image := range h.Images.Sent(r.request.Messages) {
		bulk += len(image.Data)
	}
	if bulk > r.size/2 {
		fewerImages(h, r)
	}
}

func namedOutputLimit(h *Habits, r rejection) {
	if named := r.largestBelow(r.request.MaxTokens); named >= leastOutput {
		h.MaxTokens = named
	}
}

func halfOutputLimit(h *Habits, r rejection) {
	if half := r.request.MaxTokens / 2; half >= leastOutput {
		h.MaxTokens = half
	}
}

// largestBelow returns the largest number in the message that is under limit, or 0.
func (e *Error) largestBelow(limit int) (largest int) {
	for _, word := range regexp.MustCompile(`\d{1,3}(,\d{3})+\b|[\w.-]+`).FindAllString(withoutCode(e.Message), -1) {
		n, err := strconv.Atoi(strings.ReplaceAll(strings.TrimRight(word, "."), ",", ""))
		if err == nil && n < limit {
			largest = max(largest, n)
		}
	}
	return largest
}

// namedWindow returns the size of the context if the failure gives it, or 0.
func (e *Error) namedWindow() int {
	limit := regexp.MustCompile(`(?:tokens > |\d > |length (?:is|of) (?:only )?|token limit: |context size \(|n_ctx=|` +
		`exceeds limit \(|should be \[1, |tokens allowed \(|the limit of )(\d{1,3}(?:,\d{3})+\b|\d{4,})`)
	match := limit.FindStringSubmatch(withoutCode(e.words))
	if match == nil {
		return 0
	}
	window, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", ""))
	return window
}

// withoutCode removes the error code with which MiniMax ends its messages, because that looks like a limit.
func withoutCode(text string) string { return strings.ReplaceAll(text, "(2013)", "") }
