package archive

import (
	"cmp"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// newError is nil if there is no text. A missing message is taken from the stack.
func newError(message, stack string) *model.Error {
	message = strings.TrimSpace(bounded(message))
	stack = strings.TrimSpace(bounded(stack))
	if message == "" {
		message = WithoutFrames(stack)
	}
	if message == "" {
		return nil
	}
	if stack == message {
		stack = ""
	}
	return &model.Error{Message: message, Stack: stack}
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

// errorOf gives a copy of the last attempt's error, or nil if it has none.
func errorOf(result *model.Result) *model.Error {
	last := result.Last()
	if last.Message == "" {
		return nil
	}
	return &last.Error
}

// raisedAt sets where an error, which may be nil, was raised.
func raisedAt(problem *model.Error, file string, line int) *model.Error {
	if problem != nil {
		problem.File = file
		problem.Line = line
	}
	return problem
}

// joinProblems keeps the first message and every stack.
func joinProblems(first, next *model.Error) *model.Error {
	if first == nil || next == nil {
		return cmp.Or(first, next)
	}
	if len(first.Stack) < maxText {
		first.Stack = cmp.Or(first.Stack, first.Message) + "\n\n" + cmp.Or(next.Stack, next.Message)
	}
	return first
}
