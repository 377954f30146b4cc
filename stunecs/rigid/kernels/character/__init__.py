"""The character controller: what a character feels, and how it moves."""
