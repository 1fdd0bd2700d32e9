"""The code in the README, the manual and the notebooks runs, and prints what it says."""

import doctest
import re
import shlex

import matplotlib.pyplot as plt
import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT

import infotheory as it
from infotheory.cli import main

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    names, text = {}, page.read_text()
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "python":
            exec(code, names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        elif language == "console":
            for command, expected in re.findall(
                r"^\$ infotheory (.*)\n([^$]*)", code, re.MULTILINE
            ):
                capsys.readouterr()
                assert main(shlex.split(command)) == 0
                assert doctest.OutputChecker().check_output(
                    expected, capsys.readouterr().out, FLAGS
                )
    plt.close("all")
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists()


def test_the_reference_lists_every_public_name():
    listed = re.findall(r"^::: infotheory\.(\w+)", (ROOT / "docs/reference.md").read_text(), re.M)
    assert sorted(listed) == sorted(name for name in dir(it) if not name.startswith("_"))


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_notebook(path, monkeypatch):
    def printed(notebook):
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        return "".join(o.text for o in outputs if o.get("name") == "stdout")

    monkeypatch.delenv("MPLBACKEND")
    stored, fresh = (nbformat.read(path, 4) for _ in range(2))
    NotebookClient(fresh, resources={"metadata": {"path": path.parent}}).execute()
    assert all(cell.execution_count for cell in stored.cells if cell.cell_type == "code")
    numbers = [re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", printed(n)) for n in (fresh, stored)]
    assert list(map(float, numbers[0])) == pytest.approx(list(map(float, numbers[1])), abs=1e-9)
