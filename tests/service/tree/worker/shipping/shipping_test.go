package shipping

import (
	"testing"
	"time"
)

func TestBackoffDoubles(t *testing.T) {
	if got := Backoff(2); got != 4*time.Second {
		t.Errorf("got %v", got)
	}
}

func BenchmarkBackoff(b *testing.B) {
	for i := 0; i < b.N; i++ {
		Backoff(i % 8)
	}
}
