package control

import (
	"context"
	"net/http"

	"perch/registry"
)

// ProfileEdit changes one profile. Without Old it adds New, and without New it removes Old.
type ProfileEdit struct {
	Old *registry.Profile `json:"old"`
	New *registry.Profile `json:"new"`
}

// ListSize is how much of an assistant's context a list of tools takes.
type ListSize struct {
	Tools int `json:"tools"`
	Bytes int `json:"bytes"`
}

// ListSizes are the sizes of a profile's tool list in each mode.
type ListSizes struct {
	All    ListSize `json:"all"`
	Search ListSize `json:"search"`
}

// EditProfile returns once the change is on disk and in effect.
func (c *Client) EditProfile(ctx context.Context, edit ProfileEdit) error {
	return c.post(ctx, "/profile", edit)
}

// ListSizes measures a profile, which need not be in the registry.
func (c *Client) ListSizes(ctx context.Context, profile registry.Profile) (ListSizes, error) {
	return fetch[ListSizes](ctx, c, http.MethodPost, "/profile/sizes", profile)
}
