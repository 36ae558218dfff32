// Package stash moves a value out of a server's entry, into the secret store.
package stash

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2/lang"

	"perch/app/control"
)

var notInNames = regexp.MustCompile(`[^\pL\pN]+`)

// Put stores a value under a name that no other secret has, and returns what to write in its place.
func Put(ctx context.Context, daemon *control.Client, server, key, value string) (reference string, err error) {
	store, err := daemon.Secrets(ctx)
	if err != nil {
		return "", err
	}
	if store.Locked { // so which names are free is unknown
		return "", errors.New(lang.L("The keychain is locked. Unlock it, and try again."))
	}
	stem := strings.Trim(notInNames.ReplaceAllString(strings.ToUpper(server+"_"+key), "_"), "_")
	name := stem
	for n := 2; slices.Contains(store.Names, name); n++ {
		name = stem + "_" + strconv.Itoa(n)
	}
	return "${secret:" + name + "}", daemon.SetSecret(ctx, control.Secret{Name: name, Value: value})
}
