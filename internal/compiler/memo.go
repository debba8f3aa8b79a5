package compiler

import (
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

// memo remembers the most recently used answers, and works each out once however many ask at the same time.
type memo[V any] struct {
	answers  *lru.Cache[string, V]
	inFlight singleflight.Group
}

func newMemo[V any](capacity int) *memo[V] {
	answers, _ := lru.New[string, V](capacity) // fails only for a capacity below 1
	return &memo[V]{answers: answers}
}

func (m *memo[V]) get(key string, work func() (V, error)) (V, error) {
	if answer, ok := m.answers.Get(key); ok {
		return answer, nil
	}
	shared, err, _ := m.inFlight.Do(key, func() (any, error) {
		if answer, ok := m.answers.Get(key); ok {
			return answer, nil
		}
		answer, err := work()
		if err == nil {
			m.answers.Add(key, answer)
		}
		return answer, err
	})
	return shared.(V), err
}
