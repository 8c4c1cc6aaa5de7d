package store

import (
	"maps"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const generationBytes = 4 << 20

// cache remembers what the database holds for the keys in use, absence included.
// When the young generation fills, the old one is forgotten.
type cache struct {
	young, old map[string]value.Value
	youngBytes int
}

func (c *cache) get(key string) (value.Value, bool) {
	v, known := c.young[key]
	if !known {
		if v, known = c.old[key]; known {
			c.put(key, v)
		}
	}
	return v, known
}

func (c *cache) put(key string, v value.Value) {
	if c.young == nil || c.youngBytes > generationBytes {
		c.old, c.young, c.youngBytes = c.young, map[string]value.Value{}, 0
	}
	c.young[key] = v
	c.youngBytes += pairCost(key, v)
}

func (c *cache) drop(stale func(key string) bool) {
	for _, generation := range []map[string]value.Value{c.young, c.old} {
		maps.DeleteFunc(generation, func(key string, _ value.Value) bool { return stale(key) })
	}
}
