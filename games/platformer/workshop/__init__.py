"""Makes the game's pictures, sounds and maps: `python -m stunecs.games.platformer.workshop`."""
