"""`python -m bugsieve`."""

from bugsieve.cli.main import main

if __name__ == "__main__":
    main()
