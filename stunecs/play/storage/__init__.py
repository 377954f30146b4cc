"""What a game keeps for its player between runs: settings and saves, in one folder."""
