"""HTTP clients in JavaScript: fetch, axios and the like."""
