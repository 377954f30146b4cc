"""Keys, mouse and gamepads, as data."""
