"""The `emofuse` command."""

import os
import pkgutil
import sys
from importlib import import_module

import typer

from emofuse import commands
from extract.errors import UserError

app = typer.Typer(
    help="Study acted emotion from voice and face.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in pkgutil.iter_modules(commands.__path__):
    app.command(module.name)(import_module(f"emofuse.commands.{module.name}").command)


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    # Work is spread over processes. One thread in each also keeps results the same for any number of them.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
