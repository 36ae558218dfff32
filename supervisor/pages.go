package supervisor

import (
	"encoding/json"
	"errors"
	"fmt"

	"perch/transport"
)

const maxListItems = 10_000

var errBadList = errors.New("its list cannot be used")

// read fetches every page of a list.
func (l *link) read(list List) (listing, error) {
	// Some servers declare nothing at all, and have tools nonetheless.
	declaresNothing := len(transport.ParseObject(l.offered.Capabilities)) == 0
	if l.offered.Capability(list.Capability()) == nil && (list != Tools || !declaresNothing) {
		return listing{}, nil
	}
	var items []json.RawMessage
	var params, extra transport.Object
	size, cursors := 0, map[string]bool{}
	for {
		answer, err := l.request(l.usable, list.Method(), params)
		switch {
		case err != nil:
			return listing{}, err
		case answer.ErrorCode() == transport.CodeMethodNotFound && params == nil:
			return listing{}, nil
		case answer.Error != nil:
			return listing{}, fmt.Errorf("%w: %w", errBadList, refusal(list.Method(), answer))
		}
		if params == nil {
			extra = answer.Result.Without(list.Field(), "nextCursor")
		}
		page := transport.ParseArray(answer.Result.Get(list.Field()))
		items, size = append(items, page...), size+answer.Size()
		cursor := answer.Result.Text("nextCursor")
		switch {
		case page == nil && answer.Result.Has(list.Field()):
			return listing{}, fmt.Errorf("%w: %s gives no array of up to 10,000 items", errBadList, list.Method())
		case len(items) > maxListItems || len(cursors) > maxListItems || size > transport.MaxMessageSize:
			return listing{}, fmt.Errorf("%w: %s has more than 10,000 items or 64 MiB", errBadList, list.Method())
		case cursor == "":
			return newListing(list, items, extra, l.config.Type == transport.StreamableHTTP), nil
		case cursors[cursor]:
			return listing{}, fmt.Errorf("%w: %s repeats the cursor %q", errBadList, list.Method(), cursor)
		}
		cursors[cursor] = true
		params = transport.Object{}.With("cursor", answer.Result.Get("nextCursor"))
	}
}
