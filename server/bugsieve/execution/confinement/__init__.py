"""Keeps a candidate from the files, processes and servers outside its own run."""
