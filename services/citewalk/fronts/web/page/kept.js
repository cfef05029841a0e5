// What survives a reload of this tab, without being in the URL.

/** Gives what `current` gave when the page was last left, or null. */
export function kept(name, current) {
  addEventListener("pagehide", () => {
    try {
      sessionStorage.setItem(name, JSON.stringify(current()));
    } catch {
      // Storage holds a few megabytes.
      sessionStorage.removeItem(name);
    }
  });
  return JSON.parse(sessionStorage.getItem(name));
}
