"""TypeScript and JavaScript, with JSX and the files of Vue, Svelte and Astro."""
