"""SvelteKit."""
