"""Confinement on Linux. The supervisor starts for each run, so it imports only the standard library."""
