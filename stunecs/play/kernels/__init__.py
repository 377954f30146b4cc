"""Compiled searches of a navigation grid."""
