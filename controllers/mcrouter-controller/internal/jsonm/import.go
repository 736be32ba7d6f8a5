package jsonm

import (
	"path"
	"strings"
)

// importedFile is the result of an @import.
type importedFile struct {
	// path is as the configuration wrote it.
	path string
	// value is nil while the file is being expanded.
	value *Value
}

// importFile is @import. Only the last part of the path counts, because the files are the keys of one ConfigMap.
func importFile(c *call) (*Value, error) {
	e := c.expander
	argument, err := c.expandArgument(0)
	if err != nil {
		return nil, err
	}
	filePath := path.Clean(strings.TrimPrefix(argument.Text, "file:"))
	name := path.Base(filePath)

	earlier, isImported := e.imports[name]
	switch {
	case isImported && earlier.path != filePath:
		return nil, c.errorf("%.200q and %.200q would be the same file, because only the name counts; rename one",
			earlier.path, filePath)
	case isImported && earlier.value == nil:
		return nil, c.errorf("the file %.200q imports itself", name)
	case isImported:
		return earlier.value, nil
	}

	text, found := "", false
	if e.environment.Import != nil {
		text, found, err = e.environment.Import(name)
	}
	switch {
	case err != nil:
		return nil, c.errorf("importing %.200q: %v", name, err)
	case !found && c.arguments[1] != nil:
		return c.expandArgument(1)
	case !found:
		return nil, c.errorf(
			"there is no file %.200q to import; add it to the ConfigMap that spec.importConfigMap names", name)
	}

	e.imports[name] = importedFile{path: filePath}
	value, err := e.expandFile(c.Position, name, text)
	e.imports[name] = importedFile{path: filePath, value: value}
	return value, err
}

func (e *expander) expandFile(at *Position, name, text string) (*Value, error) {
	// Reading takes memory for every few bytes of the text.
	if err := e.spend(at, min(len(text), MaxBytes)*bytesPerItem*2); err != nil {
		return nil, err
	}
	value, err := Read(name, text)
	if err != nil {
		return nil, err
	}
	return e.expand(value, nil)
}
