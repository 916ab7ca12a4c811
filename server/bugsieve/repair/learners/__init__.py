"""The learners: each takes a method and gives scored candidates."""
