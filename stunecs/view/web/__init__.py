"""The browser as a host, on Pyodide. `stunecs_page` is the object that `site/main.js` makes."""
