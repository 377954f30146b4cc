"""The games and experiments that `stunecs play` runs."""
