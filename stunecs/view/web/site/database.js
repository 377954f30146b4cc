// IndexedDB as promises.

export const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onabort = () => reject(request.error ?? new DOMException("it was aborted", "AbortError"));
    request.onerror = (event) => reject(event.target.error);
  });

// Returns a function that begins a transaction on all the stores, which `create` makes at first.
// A browser may close a database at any time, so that function opens it again if need be.
export function database(name, create) {
  let opened;

  function open() {
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => create(opening.result, opening.transaction);
    return done(opening).then((connection) => {
      connection.onversionchange = () => connection.close(); // so that it can be deleted
      return connection;
    });
  }

  return async function begin(mode) {
    for (let tries = 2; ; ) {
      const attempt = (opened ??= open());
      try {
        const connection = await attempt;
        return connection.transaction([...connection.objectStoreNames], mode);
      } catch (error) {
        if (opened === attempt) opened = undefined;
        if (!--tries) throw error;
      }
    }
  };
}
