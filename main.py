"""Starts the window. Also the entry of the frozen application."""

import sys

from subsetlab_gui.app.entry import main

if __name__ == "__main__":
    sys.exit(main())
