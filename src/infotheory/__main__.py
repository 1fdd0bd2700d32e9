import sys

from infotheory.cli import run

if __name__ == "__main__":
    sys.exit(run())
