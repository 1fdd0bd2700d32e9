"""Run the speed benchmarks: ``python -m benchmarks [GROUP[:WORD]] ...``.

A group is a module of ``benchmarks/speed``. A word keeps the jobs that have it in their name.
"""

import importlib
import pkgutil
import sys
from pathlib import Path

from benchmarks.harness import report
from infotheory._base import kernels

GROUPS = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "speed")])]

for argument in sys.argv[1:] or GROUPS:
    group, _, word = argument.partition(":")
    if group not in GROUPS:
        sys.exit(f"no group {group!r}; choose from {', '.join(GROUPS)}")
    print(f"\n### {group}\n\n| Job | infotheory | Times faster than |\n|---|---|---|")
    for job in importlib.import_module(f"benchmarks.speed.{group}").jobs():
        if word in job.name:
            with kernels.compiling("always"):  # as in a process that has been at work a while
                print(report(job), flush=True)
