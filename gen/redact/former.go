package redact

import "strings"

// MaskName is Mask, and also gives the name as release 1 masked it. That release made ids from masked names.
func (s *Secrets) MaskName(name string) (masked, former string) {
	masked = s.Mask(name)
	former = withoutSecretParameters(name)
	for _, value := range s.formerValues {
		former = strings.ReplaceAll(former, value, Mask)
	}
	if masked == name { // it has no token and no URL's user
		return masked, former
	}
	f := finder{text: former}
	f.findTokens()
	f.findURLUsers()
	return masked, f.masked()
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
