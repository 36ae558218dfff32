package control

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
)

// AddressFormat is the version of the file that a daemon writes, and the newest that a client reads.
const AddressFormat = 1

var errNewerDaemon = errors.New("the daemon belongs to a newer Perch than this program: start the newer one instead")

// Address is the content of the file in which a daemon says how to reach it.
type Address struct {
	Version int    `json:"version"` // of the file's format
	Host    string `json:"host"`    // with the port
	Secret  string `json:"secret"`
}

func (c *Client) address() (Address, error) {
	var address Address
	data, err := os.ReadFile(c.addressFile)
	if errors.Is(err, fs.ErrNotExist) {
		return address, ErrNotRunning
	}
	if err != nil {
		return address, err
	}
	err = json.Unmarshal(data, &address)
	if address.Version > AddressFormat {
		return address, errNewerDaemon
	}
	if err != nil {
		return address, ErrNotRunning // a running daemon always leaves a whole file
	}
	return address, nil
}
