// What has been typed and chosen, kept for as long as the tab is, so that a reload loses nothing.

const KEY = "wikinym";

let isSaved = true;

export function restore() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null;
  }
}

/** A browser may forbid storage, and allows only a few megabytes. Leaving the page then asks first. */
export function save(state) {
  try {
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(KEY, JSON.stringify(state));
    isSaved = true;
  } catch {
    isSaved = false;
  }
}

window.addEventListener("beforeunload", (event) => {
  if (!isSaved) event.preventDefault();
});
