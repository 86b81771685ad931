"""`python -m shapeseek`."""

import sys

from shapeseek.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
