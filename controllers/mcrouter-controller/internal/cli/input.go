package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// input is one router from the file.
type input struct {
	spec v1alpha1.McrouterSpec
	// title starts each message about it, as in "Mcrouter edge: ". It is empty for a bare configuration.
	title string
	// errors are those that were found while reading it.
	errors route.ErrorList
	// source is its place in a manifest. It is nil for a bare configuration.
	source *manifestSource
	// readImport finds the files for @import.
	readImport func(name string) (text string, found bool, err error)
}

// readInputs returns the routers in a file. Its error continues a sentence that starts with the file's name.
func readInputs(name string, stdin io.Reader) ([]input, error) {
	text, err := readFile(name, stdin)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("is empty")
	}

	if isManifest(text) {
		return readManifest(text, filesBeside(name))
	}
	return []input{{spec: v1alpha1.McrouterSpec{Config: text}, readImport: filesBeside(name)}}, nil
}

// filesBeside returns a function that finds imported files in the folder of a file. That is the current folder for "-".
func filesBeside(file string) func(string) (string, bool, error) {
	return func(name string) (string, bool, error) {
		// With Abs, a file named "-" is not taken for standard input.
		imported, err := filepath.Abs(filepath.Join(filepath.Dir(file), name))
		if err != nil {
			return "", false, fmt.Errorf("finding the current folder: %w", err)
		}

		text, err := readFile(imported, nil)
		if errors.Is(err, fs.ErrNotExist) {
			return "", false, nil
		}
		return text, err == nil, err
	}
}

// readFile returns the text of a file, or of stdin for the name "-".
func readFile(name string, stdin io.Reader) (string, error) {
	reader := stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", withoutPath(err)
		}
		defer file.Close()
		reader = file
	}

	// Some editors and shells save text as UTF-16, with a byte order mark.
	decoded := transform.NewReader(reader, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if err != nil {
		return "", withoutPath(err)
	}
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("is larger than %d MiB", maxFileMiB)
	}
	return string(data), nil
}

// withoutPath removes the file's name from an error, because the message starts with it already.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
