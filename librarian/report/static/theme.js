// Light or dark: the reader's last choice, or else the system's. This runs first, so that the page does not flash.

const THEME_KEY = "librarian-theme";
const themeButton = document.getElementById("theme");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

// A browser may refuse storage to a local file. The choice then lasts until the page is closed.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function setTheme(chosen = stored((storage) => storage.getItem(THEME_KEY))) {
  const theme = chosen ?? (prefersDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  themeButton.setAttribute("aria-pressed", theme === "dark");
}

themeButton.addEventListener("click", () => {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  stored((storage) => storage.setItem(THEME_KEY, theme));
  setTheme(theme);
});
prefersDark.addEventListener("change", () => setTheme());
setTheme();
