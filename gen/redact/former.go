package redact

import "strings"

// FormerName gives a name as release 1 masked it. That release made ids from masked names.
func (s *Secrets) FormerName(name string) string {
	name = withoutSecretParameters(name)
	for _, value := range s.formerValues {
		name = strings.ReplaceAll(name, value, Mask)
	}
	f := finder{text: name}
	f.findTokens()
	f.findURLUsers()
	return f.masked()
}

// withoutSecretParameters masks by name in the " [a=1, b=2]" that readers put after a title.
func withoutSecretParameters(title string) string {
	open := strings.LastIndex(title, " [")
	if open < 0 || !strings.HasSuffix(title, "]") {
		return title
	}
	open += len(" [")
	parameters := strings.Split(title[open:len(title)-1], ", ")
	for i, parameter := range parameters {
		name, _, ok := strings.Cut(parameter, "=")
		if ok && SecretName(name) {
			parameters[i] = name + "=" + Mask
		}
	}
	return title[:open] + strings.Join(parameters, ", ") + "]"
}
