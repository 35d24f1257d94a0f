"""`python -m tagferry`."""

from tagferry.cli import main

if __name__ == "__main__":
    main()
