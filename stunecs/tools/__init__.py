"""The `stunecs` command, and finding, starting and shipping games."""
