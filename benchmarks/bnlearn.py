"""R's bnlearn as a peer, where `Rscript` has it. It gets factors, and times itself."""

import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.harness import Timed

SCRIPT = """
suppressMessages(library(bnlearn))
X <- read.csv("in.csv", colClasses = "factor", check.names = FALSE, na.strings = "")
start <- Sys.time()
pairs <- {call}
cat(as.numeric(Sys.time() - start, units = "secs"))
write.csv(pairs, "out.csv", row.names = FALSE)
"""
TABU = "arcs(tabu(X))"
BLANKETS = """do.call(rbind, lapply(names(X), function(node) {
  members <- learn.mb(X, node, method = "iamb")
  data.frame(node = rep(node, length(members)), member = members)
}))"""


@functools.cache
def available():
    check = ["Rscript", "-e", "library(bnlearn)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(check, capture_output=True).returncode
    )


def bnlearn(call, rows):
    """The pairs of names that the R expression `call` gives, with its time."""
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(Path(folder, "in.csv"), index=False)
        Path(folder, "run.R").write_text(SCRIPT.format(call=call))
        done = subprocess.run(["Rscript", "run.R"], cwd=folder, check=True, capture_output=True)
        pairs = pd.read_csv(Path(folder, "out.csv"), dtype=str)
    return Timed(set(pairs.itertuples(index=False, name=None)), float(done.stdout))
