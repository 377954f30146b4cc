// Edited programs, kept in the browser by the fragment that they were opened with.

const PREFIX = "stunecs-playground/";

// Each of these throws if the browser refuses storage, as `keep` does if that is full.
export const keep = (fragment, text) => localStorage.setItem(PREFIX + fragment, text);
export const forget = (fragment) => localStorage.removeItem(PREFIX + fragment);

export function all() {
  try {
    const ours = Object.entries(localStorage).filter(([key]) => key.startsWith(PREFIX));
    return new Map(ours.map(([key, text]) => [key.slice(PREFIX.length), text]));
  } catch {
    return new Map(); // the first edit then says that nothing is kept
  }
}

// Calls `listener` with the fragment when another tab has changed a draft.
export function watch(listener) {
  addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && listener(key.slice(PREFIX.length)));
}
