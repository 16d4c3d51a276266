"""The `subsetlab` command: a subcommand goes to the command line, and anything else opens the window."""

import atexit
import gc
import sys
from multiprocessing import freeze_support
from pathlib import Path

from subsetlab import cli


def main() -> int:
    freeze_support()
    arguments = sys.argv[1:]
    if arguments and (arguments[0] in cli.COMMANDS or len(arguments) > 1 or not Path(arguments[0]).is_file()):
        if len(arguments) == 1 and Path(arguments[0]).suffix:
            print(f"subsetlab: there is no file {arguments[0]}.", file=sys.stderr)
            return 2
        # Garbage collection during the imports, and again at exit, would take a quarter of a small run's time.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
        return cli.main(arguments)
    from subsetlab_gui.app.application import run_window  # the command line works where Qt cannot load

    return run_window(Path(arguments[0]) if arguments else None)
