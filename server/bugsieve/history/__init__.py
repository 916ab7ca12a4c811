"""Git: the one wrapper, and the commits and trees that it reads."""
