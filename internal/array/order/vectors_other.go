//go:build !amd64

package order

var hasVectors = false

func recodeVectors[K key](_, _ []K, _ recoding) (done int) { return 0 }

func splitVectors[K key](_ []K, _ gap, _ []K, _ K, _ bool) gap { panic("order: no vectors") }

func sortFourVectors[K key](_ []K, _ []four) { panic("order: no vectors") }

func transposeVectors[T any](_ []T, _ int, _ []T, _, _, _ int) (doneRows, doneColumns int) {
	return 0, 0
}
