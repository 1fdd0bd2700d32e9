"""The `infotheory` command. Needs the `cli` extra. Its modules load the library only to run."""

import gc
import os
import sys
from collections.abc import Sequence


def run() -> int:
    """`main` as a whole process."""
    status = main()
    gc.freeze()  # collecting garbage on the way out would only cost time
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its status. A user's mistake is one line on standard error."""
    try:
        import typer
    except ModuleNotFoundError:
        packages = (
            "typer duckdb pyarrow python-calamine pyreadstat liac-arff scikit-learn matplotlib"
        )
        return _fail(f"the command needs the cli extra; run: pip install {packages}")
    from infotheory.cli.commands import app
    from infotheory.cli.remedies import flags_of, in_flags

    given = list(sys.argv[1:] if arguments is None else arguments)
    group = typer.main.get_command(app)
    try:
        status = group(given or ["--help"], "infotheory", standalone_mode=False)
        sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        return _fail(in_flags(str(error), flags_of(group, given)))
    except Exception as error:
        if not hasattr(error, "format_message"):  # Typer does not export its usage errors' base
            raise
        return _fail(f"{error.format_message()} (see --help)", 2)
    return int(status or 0)


def _fail(message: str, status: int = 1) -> int:
    from infotheory._base.display import printable

    print(f"infotheory: {printable(message) or 'out of memory'}", file=sys.stderr)
    return status
