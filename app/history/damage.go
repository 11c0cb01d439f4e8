package history

import "fmt"

// DamageError names a file that is missing or not as it was written.
type DamageError struct {
	File    string
	Cause   string
	Missing bool
}

func (e *DamageError) Error() string {
	if e.Missing {
		return e.File + " is missing; run `testlore repair`"
	}
	return fmt.Sprintf("%s is damaged (%s); run `testlore repair`", e.File, e.Cause)
}
