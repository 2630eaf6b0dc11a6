// Package shipping hands orders to the carrier.
package shipping

import (
	"net/http"
	"time"
)

// Ship looks up each order.
func Ship(api string, ids []string) error {
	for _, id := range ids {
		response, err := http.Get(api + "/orders/" + id)
		if err != nil {
			return err
		}
		response.Body.Close()
	}
	return nil
}

// Backoff is how long to wait before the next attempt.
func Backoff(attempt int) time.Duration {
	if attempt > 6 {
		return time.Minute
	}
	return time.Second << attempt
}
