package archive

import (
	"cmp"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// newDetail is nil if there is no text. A missing message is taken from the stack.
func newDetail(message, stack string) *model.Detail {
	message, stack = strings.TrimSpace(bounded(message)), strings.TrimSpace(bounded(stack))
	if message == "" {
		message = WithoutFrames(stack)
	}
	if message == "" {
		return nil
	}
	if stack == message {
		stack = ""
	}
	return &model.Detail{Message: message, Stack: stack}
}

func bounded(text string) string {
	if len(text) > maxText {
		return strings.Clone(text[:maxText])
	}
	return text
}

// WithoutFrames is the message in a stack trace.
func WithoutFrames(stack string) string {
	// Python puts the message last, and pytest marks its lines.
	if _, marked, ok := strings.Cut(stack, "\nE   "); ok {
		marked, _, _ = strings.Cut(strings.ReplaceAll(marked, "\nE   ", "\n"), "\n\n")
		return strings.TrimSpace(marked)
	}
	if strings.HasPrefix(stack, "Traceback (most recent call last)") {
		return strings.TrimSpace(stack[strings.LastIndexByte(stack, '\n')+1:])
	}
	end := 0
	for line := range strings.Lines(stack) {
		if end > 0 && isFrame(strings.TrimLeft(line, " \t")) {
			break
		}
		end += len(line)
	}
	return strings.TrimSpace(stack[:end])
}

func isFrame(line string) bool {
	for _, start := range [...]string{"at ", `File "`, "Traceback (most", "goroutine ", "❯ ", "stack backtrace:"} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return strings.Contains(line, ".rb:") && strings.Contains(line, ":in ")
}

// joinProblems keeps the first message and every stack.
func joinProblems(first, next *model.Detail) *model.Detail {
	if first == nil || next == nil {
		return cmp.Or(first, next)
	}
	if len(first.Stack) < maxText {
		first.Stack = cmp.Or(first.Stack, first.Message) + "\n\n" + cmp.Or(next.Stack, next.Message)
	}
	return first
}
