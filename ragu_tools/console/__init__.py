"""The operator's console: a page in the browser, and the same picture as markers."""
