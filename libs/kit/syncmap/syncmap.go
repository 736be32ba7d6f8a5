// Package syncmap is a typed sync.Map, for state that the passes of different resources share.
// State that belongs to one resource goes into reconciler.StateOf instead.
package syncmap

import (
	"sync"
)

// Map is safe for concurrent use. The zero Map is empty, and must not be copied after first use.
type Map[K, V comparable] struct {
	entries sync.Map
}

// Load returns the value of key, and whether there is one.
func (m *Map[K, V]) Load(key K) (V, bool) {
	stored, found := m.entries.Load(key)
	value, _ := stored.(V)
	return value, found
}

// Store sets the value of key.
func (m *Map[K, V]) Store(key K, value V) {
	m.entries.Store(key, value)
}

// LoadOrStore returns the value of key, after storing initial if there was none.
func (m *Map[K, V]) LoadOrStore(key K, initial V) V {
	stored, _ := m.entries.LoadOrStore(key, initial)
	value, _ := stored.(V)
	return value
}

// Delete removes key.
func (m *Map[K, V]) Delete(key K) {
	m.entries.Delete(key)
}

// CompareAndDelete removes key only if it still has that value.
func (m *Map[K, V]) CompareAndDelete(key K, value V) {
	m.entries.CompareAndDelete(key, value)
}
