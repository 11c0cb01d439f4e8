package history

import (
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

func keyOf(id string) uint64 { return xxhash.Sum64String(id) }

// keyTable numbers distinct hashes from 0. It takes half the memory of a map, and a history may have millions.
type keyTable struct {
	keys    []uint64 // by number
	slots   []int32  // 1 plus a number, or 0
	touched int32    // keeps the compiler from dropping the reads of warm
}

// newKeyTable has room for some number of keys, and does not grow.
func newKeyTable(most int) keyTable {
	return keyTable{keys: make([]uint64, 0, most), slots: make([]int32, 2<<bits.Len(uint(most)))}
}

// slot gives the key's slot, or the empty one that it would take.
func (t *keyTable) slot(key uint64) *int32 {
	mask := uint64(len(t.slots) - 1)
	for at := key; ; at++ {
		slot := &t.slots[at&mask]
		if *slot == 0 || t.keys[*slot-1] == key {
			return slot
		}
	}
}

func (t *keyTable) find(key uint64) (number int32, ok bool) {
	slot := *t.slot(key)
	return max(slot-1, 0), slot > 0
}

func (t *keyTable) add(key uint64) (number int32, isNew bool) {
	slot := t.slot(key)
	if isNew = *slot == 0; isNew {
		t.keys = append(t.keys, key)
		*slot = int32(len(t.keys))
	}
	return *slot - 1, isNew
}

// warm brings the slots of some keys into the processor's cache. It waits for them all at once, where add would in turn.
func (t *keyTable) warm(keys []uint64) {
	mask := uint64(len(t.slots) - 1)
	for _, key := range keys {
		t.touched += t.slots[key&mask]
	}
}
