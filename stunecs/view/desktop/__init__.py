"""The window, its devices and its OpenGL. Only this package imports pyglet, and only on use."""
