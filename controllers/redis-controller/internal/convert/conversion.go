package convert

import (
	"errors"
	"fmt"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// conversion turns one RedisFailover into a RedisCluster.
//
// Each step removes from rest the fields that it deals with, by [take]. Whatever is left at the end gets a
// note, so a field that no step knows cannot be lost in silence.
type conversion struct {
	title string
	// sourceName is the RedisFailover's name, which need not be the cluster's.
	sourceName string
	rest       failover
	// oldPodLabels are those of the RedisFailover's labels that its operator gave to the pods.
	oldPodLabels map[string]string

	cluster v1beta1.RedisCluster
	notes   []note
}

// note says what became of a field. It never quotes a value that could be a secret.
type note struct {
	path string
	text string
}

// convertAll converts each RedisFailover. If name is set, it is that of the only cluster.
func convertAll(failovers []object, name string) ([]*conversion, error) {
	if name != "" && len(failovers) > 1 {
		return nil, errors.New("holds several RedisFailovers, and --name can name only one; convert them one by one")
	}

	var conversions []*conversion
	seen := map[string]bool{}
	for _, o := range failovers {
		if seen[o.title()] {
			return nil, fmt.Errorf("holds %s twice; remove one of the two", o.title())
		}
		seen[o.title()] = true

		c, err := convertOne(o, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o.title(), err)
		}
		conversions = append(conversions, c)
	}
	return conversions, nil
}

func convertOne(o object, name string) (*conversion, error) {
	source, unknown, err := decodeFailover(o)
	if err != nil {
		return nil, err
	}

	c := &conversion{title: o.title(), rest: source}
	if err := c.carryName(name); err != nil {
		return nil, err
	}
	c.carryMetadata()
	c.carryImport()
	c.carryServices()
	c.carrySizes()
	c.carryPods()
	c.carryExporter()
	c.carryStorage()
	c.carryRedisConfig()
	c.carrySentinelConfig()
	c.noteRenamedCommands()
	c.noteChangedDefaults()

	if err := c.noteRest(); err != nil {
		return nil, err
	}
	for _, path := range unknown {
		c.leaveOut(path, "a RedisFailover has no such field; check its spelling and indentation")
	}
	return c, nil
}

// take returns the value of a field, and clears the field.
func take[T any](field *T) T {
	value := *field
	var zero T
	*field = zero
	return value
}

func (c *conversion) note(path, text string) {
	c.notes = append(c.notes, note{path: path, text: text})
}

func (c *conversion) leaveOut(path, advice string) {
	c.note(path, "not carried: "+advice)
}

func itemPath(list string, index int) string {
	return fmt.Sprintf("%s[%d]", list, index)
}
