"""``python -m skphylo`` is the command ``skphylo``."""

import sys

from skphylo.cli import main

if __name__ == "__main__":
    sys.exit(main())
