// IndexedDB as promises. Each database has one store.

export const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

// Resolves to a function that begins a transaction in a mode, and returns the store.
export async function openStore(name) {
  const opening = indexedDB.open(name);
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  const database = await done(opening);
  return (mode) => database.transaction("files", mode).objectStore("files");
}
