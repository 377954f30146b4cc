"""Menus and widgets, as data. Their layout needs no font, so they work headless."""
