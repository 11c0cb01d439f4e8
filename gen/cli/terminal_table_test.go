package cli

import (
	"strings"
	"testing"

	"github.com/testlore/testlore/app/table"
)

func TestANarrowTerminalDropsTheLeastNeededColumns(t *testing.T) {
	column := func(declared table.Column, cell string) *terminalColumn {
		return &terminalColumn{Column: &declared, cells: []string{"", cell}, width: widthOf(cell)}
	}
	for width, want := range map[int]string{
		200: "applies a discount code at checkout|Checkout|e2e/shop/checkout.spec.ts|1,234|make all",
		66:  "applies a discount code at …|…/checkout.spec.ts|1,234|make all",
		50:  "applies a discount code at check…|1,234|make all",
		20:  "applies a di…|1,234",
	} {
		var cells []string
		for _, c := range fit([]*terminalColumn{
			column(table.Column{Role: table.RoleName}, "applies a discount code at checkout"),
			column(table.Column{Role: table.RolePlace, Need: table.Extra}, "Checkout"),
			column(table.Column{Role: table.RolePlace, Need: table.Minor, Cut: table.CutStart}, "e2e/shop/checkout.spec.ts"),
			column(table.Column{Kind: table.KindCount}, "1,234"),
			column(table.Column{Cut: table.CutNever}, "make all"),
		}, width) {
			cells = append(cells, c.padded(1, "", false))
		}
		if strings.Join(cells, "|") != want {
			t.Errorf("at %d columns: got %s", width, strings.Join(cells, "|"))
		}
	}
}
