package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/transport"
)

// NotFoundError says that a command does not exist.
type NotFoundError struct {
	Command  string
	Searched []string // folders, in the order tried
}

func (e *NotFoundError) Error() string {
	return fmt.Sprintf("the command %q was not found: install it, or set command to its full path", e.Command)
}

// DirError says that a command's working folder cannot be used.
type DirError struct {
	Dir string
	Err error
}

func (e *DirError) Error() string {
	return fmt.Sprintf("cannot use the working folder %q (%v): create it, or change cwd", e.Dir, e.Err)
}

func (e *DirError) Unwrap() error { return e.Err }

// Find gives the absolute path of the file that Launch would run.
func Find(ctx context.Context, command transport.Command) (path string, err error) {
	p, err := resolve(ctx, command)
	return p.path, err
}

func resolve(ctx context.Context, command transport.Command) (program, error) {
	dir, err := workingDir(command.Dir)
	if err != nil {
		return program{}, err
	}
	env, err := childEnvironment(ctx, command.Env)
	if err != nil {
		return program{}, err
	}
	for i, arg := range command.Args {
		if strings.ContainsRune(arg, 0) {
			return program{}, fmt.Errorf("argument %d contains a NUL character: remove it", i+1)
		}
	}
	path, err := search(command.Path, dir, env)
	if err != nil {
		return program{}, err
	}
	return program{path: path, args: command.Args, env: env, dir: dir}, nil
}

// workingDir checks dir and makes it absolute. Empty stays empty: our own.
func workingDir(dir string) (string, error) {
	if dir == "" {
		return "", nil
	}
	// The final dot needs what a working folder needs: the right to enter it.
	info, err := os.Stat(dir + string(filepath.Separator) + ".")
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return "", &DirError{Dir: dir, Err: pathErr.Err}
	}
	if !info.IsDir() {
		return "", &DirError{Dir: dir, Err: errors.New("not a directory")}
	}
	return filepath.Abs(dir)
}

// search looks for a command as a shell in dir would, but never tries dir
// itself unasked.
func search(command, dir string, env environment) (string, error) {
	folder, name := filepath.Split(command)
	folders := []string{folder}
	if folder == "" {
		folders = env.path()
	}
	var searched []string
	var refusal error
	for _, folder := range folders {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		folder, err := filepath.Abs(folder)
		if err != nil || slices.Contains(searched, folder) {
			continue
		}
		searched = append(searched, folder)
		for _, file := range fileNames(name, env) {
			path := filepath.Join(folder, file)
			info, err := os.Stat(path)
			switch {
			case err == nil && !info.IsDir() && mayRun(path):
				return path, nil
			case refusal != nil:
			case err == nil && !info.IsDir():
				refusal = fmt.Errorf("cannot run %s (%w): make it executable, or set command to its interpreter", path, fs.ErrPermission)
			case name != command && errors.Is(err, fs.ErrPermission):
				refusal = fmt.Errorf("cannot reach %s (%w): check the permissions of its folders", path, fs.ErrPermission)
			case name != command && err == nil:
				refusal = fmt.Errorf("cannot run %s, which is a folder (%w): set command to a program", path, fs.ErrPermission)
			}
		}
	}
	if refusal != nil {
		return "", refusal
	}
	return "", &NotFoundError{Command: command, Searched: searched}
}
