"""R's praznik as a peer, where `Rscript` has it. It gets factors, and times itself."""

import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import Peer, Timed

SCRIPT = """
library(praznik)
values <- matrix(readBin("in", "integer", {rows} * {columns}), {rows})
X <- as.data.frame(lapply(seq_len({columns} - 1), function(j) factor(values[, j])))
Y <- factor(values[, {columns}])
best <- Inf
for (run in 1:3) {{
  start <- Sys.time()
  answer <- {call}
  best <- min(best, as.numeric(Sys.time() - start, units = "secs"))
}}
writeBin(c(best, as.numeric(answer) / log(2)), "out")
"""


@functools.cache
def available():
    check = ["Rscript", "-e", "library(praznik)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(check, capture_output=True).returncode
    )


def praznik(call, X, y, target, answer=lambda values: values):
    """A list with the peer that runs the R expression `call`, or an empty one."""

    @functools.cache
    def run():
        values = np.column_stack([X, y]).astype(np.int32)
        script = SCRIPT.format(rows=len(values), columns=values.shape[1], call=call)
        with tempfile.TemporaryDirectory() as folder:
            values.T.tofile(Path(folder, "in"))
            Path(folder, "run.R").write_text(script)
            subprocess.run(["Rscript", "run.R"], cwd=folder, check=True)
            out = np.fromfile(Path(folder, "out"))
        return Timed(answer(out[1:]), out[0])

    return [Peer("praznik", run, target)] if available() else []
