"""The frame of a physics lesson: its buttons, table, instruments and layout."""
