"""What entities look like and how they are seen, as plain data."""
