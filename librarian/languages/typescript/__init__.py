"""TypeScript and JavaScript, with JSX and the script blocks of Vue and Svelte."""
