package apply

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxMemoEntries bounds a Memo, which would otherwise keep growing with children that are named
// after their content.
const maxMemoEntries = 1024

// Memo remembers which objects were up to date, so that an Applier can skip the comparison while
// neither the live nor the desired object changes. A version that our own apply produced counts as
// up to date. The zero Memo is empty, and a nil one remembers nothing.
type Memo struct {
	mutex    sync.Mutex
	upToDate map[memoKey]fingerprint
}

// memoKey has no UID, so that a child that is created again replaces its old entry.
type memoKey struct {
	kind string
	name string
}

// fingerprint identifies a version of a live object together with what is desired of it.
type fingerprint struct {
	uid             types.UID
	resourceVersion string
	desiredDigest   [sha256.Size]byte
}

type memoEntry struct {
	key         memoKey
	fingerprint fingerprint
	// valid is false for an entry that must be neither looked up nor stored.
	valid bool
}

func (m *Memo) entryFor(live, desired client.Object) memoEntry {
	if m == nil {
		return memoEntry{}
	}

	digest, err := digestOf(desired)
	if err != nil {
		// The object is then compared every time.
		return memoEntry{}
	}

	return memoEntry{
		key: memoKey{kind: desired.GetObjectKind().GroupVersionKind().Kind, name: desired.GetName()},
		fingerprint: fingerprint{
			uid:             live.GetUID(),
			resourceVersion: live.GetResourceVersion(),
			desiredDigest:   digest,
		},
		valid: true,
	}
}

// digestOf encodes a built-in kind as protobuf, which is several times faster than JSON. Other kinds have only JSON.
func digestOf(object client.Object) ([sha256.Size]byte, error) {
	hash := sha256.New()

	var err error
	if isBuiltIn(object) {
		buffer, _ := runtime.AllocatorPool.Get().(*runtime.Allocator)
		defer runtime.AllocatorPool.Put(buffer)
		err = protobuf.NewRawSerializer(nil, nil).EncodeWithAllocator(object, hash, buffer)
	} else {
		err = json.NewEncoder(hash).Encode(object)
	}
	if err != nil {
		return [sha256.Size]byte{}, fmt.Errorf("encoding %T: %w", object, err)
	}
	return [sha256.Size]byte(hash.Sum(nil)), nil
}

func (m *Memo) isUpToDate(entry memoEntry) bool {
	if !entry.valid {
		return false
	}

	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.upToDate[entry.key] == entry.fingerprint
}

func (m *Memo) markUpToDate(entry memoEntry) {
	if !entry.valid {
		return
	}

	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.upToDate == nil || len(m.upToDate) >= maxMemoEntries {
		m.upToDate = map[memoKey]fingerprint{}
	}
	m.upToDate[entry.key] = entry.fingerprint
}
