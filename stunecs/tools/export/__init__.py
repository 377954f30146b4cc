"""`stunecs export`: a game as a web site, or as a program that needs no Python."""
