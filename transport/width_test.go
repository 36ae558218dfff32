package transport

import (
	"errors"
	"strings"
	"testing"
)

func TestOnlyTheLevelsThatAreSplitHaveALimitOnMembers(t *testing.T) {
	wide := strings.Repeat(`"":0,`, maxParts) + `"":0`
	for body, want := range map[string]error{
		wide:                                    errTooWide,
		`"params":{` + wide + `}`:               errTooWide,
		`"params":{"arguments":{` + wide + `}}`: nil,
	} {
		if _, err := ParseMessage([]byte(`{"jsonrpc":"2.0","id":1,"method":"m",` + body + `}`)); !errors.Is(err, want) {
			t.Errorf("%.30s…: got %v, want %v", body, err, want)
		}
	}
}
