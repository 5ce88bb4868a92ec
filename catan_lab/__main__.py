"""`python -m catan_lab` is `catan-lab`."""

from catan_lab.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
