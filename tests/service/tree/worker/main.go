// The worker ships paid orders.
package main

import (
	"log"
	"os"
	"time"

	"example.com/shop/worker/shipping"
)

func main() {
	api := os.Getenv("SHOP_API_URL")
	for attempt := 0; ; attempt++ {
		if err := shipping.Ship(api, os.Args[1:]); err != nil {
			log.Printf("shipping failed: %v", err)
		}
		time.Sleep(shipping.Backoff(attempt))
	}
}
