"""`python -m librarian`."""

from librarian.cli.main import main

if __name__ == "__main__":
    main()
