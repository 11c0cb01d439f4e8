package ui

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// param is a parameter of a link.
type param struct {
	name string
	// parse, if set, gives a value as links spell it, or says what is wrong with it.
	parse func(given string, zones Zones) (string, error)
	// filter is set if links carry the parameter from page to page.
	filter bool
}

// params lists every parameter, in their order in a link.
var params = slices.Concat(
	[]param{
		{name: "a"}, {name: "b"}, {name: "test"},
		{name: "from", parse: parseDate, filter: true},
		{name: "to", parse: parseDate, filter: true},
		{name: "last", parse: parseLast, filter: true},
		{name: "range", filter: true},
		{name: "tz", parse: parseZone, filter: true},
	},
	attributeParams(),
	[]param{
		{name: "view"}, {name: "baseline"},
		{name: "runs", parse: parseRuns},
		{name: "steps"},
		{name: "skip", parse: parseCount},
		{name: "q"}, {name: "status"}, {name: "sort"},
		{name: "size", parse: parseSize},
		{name: "page", parse: parseCount},
	},
)

var filterParams = slices.DeleteFunc(slices.Clone(params), func(p param) bool { return !p.filter })

func attributeParams() []param {
	list := make([]param, len(query.Attributes))
	for i, attribute := range query.Attributes {
		list[i] = param{name: attribute.Name, filter: true}
	}
	return list
}

// parseParam leaves a known parameter's empty value as it is.
func parseParam(name, given string, zones Zones) (string, error) {
	i := slices.IndexFunc(params, func(p param) bool { return p.name == name })
	switch {
	case i < 0:
		return "", errors.New("not a known setting")
	case given == "" || params[i].parse == nil:
		return given, nil
	}
	return params[i].parse(given, zones)
}

func parseDate(given string, _ Zones) (string, error) {
	date, err := query.ParseDate(given)
	if err != nil {
		return "", errors.New("not a date as YYYY-MM-DD")
	}
	return string(date), nil
}

func parseLast(given string, _ Zones) (string, error) {
	last, err := query.ParseLast(given)
	if err != nil {
		return "", errors.New("not a period such as 7d")
	}
	return last.String(), nil
}

func parseZone(given string, zones Zones) (string, error) {
	name := strings.ReplaceAll(given, " ", "+") // a link's + reads as a space, as in Etc/GMT+5
	if _, ok := zones(name); !ok {
		return "", errors.New("not a time zone")
	}
	return name, nil
}

func parseCount(given string, _ Zones) (string, error) {
	n, _ := strconv.Atoi(given) // out of range unless it is a number
	if n < 1 || n > 1e9 {
		return "", errors.New("not a whole number from 1")
	}
	return given, nil
}

func parseRuns(given string, zones Zones) (string, error) {
	if given == "all" {
		return given, nil
	}
	return parseCount(given, zones)
}

func parseSize(given string, zones Zones) (string, error) {
	const largestPage = 1000
	n, _ := strconv.Atoi(given) // parseCount refuses what is no number
	if n > largestPage {
		return "", errors.New("a page has at most " + table.FormatCount(largestPage) + " rows")
	}
	return parseCount(given, zones)
}
