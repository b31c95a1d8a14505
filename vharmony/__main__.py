"""The entry point of the `vharmony` command."""

import sys

from vharmony.gc_settings import configure_gc


def start() -> None:
    """Configure the garbage collector, and then import and run the command."""
    configure_gc()
    try:
        from vharmony.cli.app import main

        main()
    except KeyboardInterrupt:  # during the imports, before Typer handles it
        sys.exit(130)


if __name__ == "__main__":
    start()
