package redact

import "strings"

// findIdentifiedBy masks the password in SQL's IDENTIFIED BY 'x' and IDENTIFIED WITH plugin BY 'x'.
func (f *finder) findIdentifiedBy(word span) {
	line := lineAfter(f.text, word.to)
	by := strings.Index(line, " BY ")
	if by < 0 {
		by = strings.Index(line, " by ")
	}
	if by < 0 || strings.Count(line[:by], " ") > 2 {
		return
	}
	value, isQuoted := valueAt(f.text, word.to+by+len(" BY "))
	isSQL := f.slice(word) == "IDENTIFIED" || strings.Contains(lineBefore(f.text, word.from), "user ")
	if isSQL && (isQuoted || f.slice(word) == "IDENTIFIED") {
		f.hideQuoted(passwordName, value)
	}
}

// findInserted masks the value of a secret's column in (name, password) VALUES ('bob', 'x').
// SQLAlchemy's errors give the values on the next line, as parameters.
func (f *finder) findInserted(word span) {
	before, listsColumns := strings.CutSuffix(behind(f.text, word.from), ") ")
	after := ahead(f.text, word.to)
	if !listsColumns || !strings.HasPrefix(after, " (") {
		return
	}
	const parameters = "[parameters: "
	open := word.to + len(" ")
	if strings.Contains(after, parameters+"(") {
		open = word.to + strings.Index(after, parameters) + len(parameters)
	}
	columns := strings.Split(before[strings.LastIndexByte(before, '(')+1:], ",")
	for _, value := range readGroup(f.text, open).literals {
		if value.item < len(columns) {
			f.hideQuoted(kindOf(columns[value.item]), value.span)
		}
	}
}
