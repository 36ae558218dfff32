package bundle

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/natefinch/atomic"
)

const stallPatience = time.Minute

// Download saves a bundle. The file appears only if its SHA-256 is the given one.
func Download(ctx context.Context, url, sha256, toFile string) error {
	if err := download(ctx, url, sha256, toFile); err != nil {
		return fmt.Errorf("cannot download the bundle: %w", err)
	}
	return nil
}

func download(ctx context.Context, url, wanted, toFile string) error {
	if len(wanted) != 2*sha256.Size {
		return errors.New("it has no SHA-256 to be checked against: " + tellMaker)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallPatience, func() { cancel(errors.New("nothing came for a minute")) })
	defer stall.Stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	req.Close = true
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		return fmt.Errorf("%w: check the network, and try again", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %d %s: try again later, or tell its publisher", req.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
	}
	if response.ContentLength > maxSize {
		return errTooLarge
	}
	if err := os.MkdirAll(filepath.Dir(toFile), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(toFile), ".download-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // it is gone unless something failed
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, sum, postponer{stall}), io.LimitReader(response.Body, maxSize+1))
	switch err = errors.Join(err, file.Close()); {
	case err != nil:
		return fmt.Errorf("%w: try again", err)
	case size > maxSize:
		return errTooLarge
	case !strings.EqualFold(hex.EncodeToString(sum.Sum(nil)), wanted):
		return errors.New("its SHA-256 is not the one in the catalog, so it is not the file that was published: tell its publisher")
	}
	return atomic.ReplaceFile(file.Name(), toFile)
}

// postponer restarts a timer at each write.
type postponer struct{ *time.Timer }

func (p postponer) Write(data []byte) (int, error) {
	p.Reset(stallPatience)
	return len(data), nil
}
