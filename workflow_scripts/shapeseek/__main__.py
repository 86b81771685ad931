"""`python -m shapeseek`."""

import sys

from shapeseek.cli.main import console

if __name__ == "__main__":
    sys.exit(console())
