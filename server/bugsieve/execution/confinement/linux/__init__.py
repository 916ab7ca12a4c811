"""The launcher that confines a command on Linux. It starts for each run, so it needs only the stdlib."""
