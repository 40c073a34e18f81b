"""Notebooks, run in a real Jupyter kernel."""

import json
import os
import sys

import pytest
from conftest import BUILD, ROOT, unsanitized

pytestmark = unsanitized


@pytest.fixture
def execute(here, monkeypatch):
    """Runs cells of code in a new kernel, and returns each one's outputs."""
    try:
        import ipykernel  # noqa: F401
        import nbclient
        import nbformat
    except ImportError:
        (pytest.fail if os.environ.get("SPLITMR_CI") else pytest.skip)("needs ipykernel, nbclient")
    for name in "HOME", "TMPDIR":
        monkeypatch.setenv(name, str(here.path))
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python"))

    def execute(*sources):
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
        nbclient.execute(notebook, cwd=str(here.path), allow_errors=True, timeout=300)
        return [cell.outputs for cell in notebook.cells]

    return execute


def text_of(outputs):
    return "".join(each.get("text") or each.get("data", {}).get("text/plain")
                   or "\n".join(each.traceback) for each in outputs)


def test_a_mapreduce_cell_runs_its_class_and_its_value_is_the_result(here, execute):
    here.write("my in", "to be or\nnot to be\n")
    _, first, rows, pasted, broken, empty, silent = execute(
        "%load_ext splitmr\nSKIPPED = {'or', 'not'}",
        """%%mapreduce 'my in' --max-split 10 --report=kept.html
class Count(MRJob):
    def mapper(self, _, line):
        return [(word, 1) for word in line.split() if word not in SKIPPED]
    def reducer(self, word, ones):
        yield word, sum(ones)
""",
        "_.rows, _.summary['maps']",
        """%%mapreduce 'my in' -- --word be
from mrjob.job import MRJob
class Find(MRJob):
    def configure_args(self):
        self.add_passthru_arg("--word")
    def mapper(self, _, line):
        yield None, line.index(self.options.word)
if __name__ == "__main__":
    Find.run()
""",
        "%%mapreduce 'my in'\nclass Bad(MRJob):\n  def mapper(self, _, line):\n    yield 1 / 0, 1",
        "%%mapreduce 'my in'\nx = 1",
        "%%mapreduce 'my in'\nclass Silent(MRJob):\n  def mapper(self, _, line):\n    line, 1",
    )
    assert text_of(first) == "<splitmr.Result: [('be', 2), ('to', 2)]>"
    assert "<iframe" in first[0].data["text/html"] and "kept.html" in here.names()
    assert text_of(rows) == "([('be', 2), ('to', 2)], 2)"
    assert text_of(pasted) == "<splitmr.Result: [(None, 3), (None, 7)]>"
    for words in "splitmr.Error: map 0", '"to be or"', "line 4, in mapper", "yield 1 / 0, 1":
        assert words in text_of(broken)
    assert "api.py" not in text_of(broken)
    assert "no class that extends" in text_of(empty)
    assert "no output" in text_of(silent) and "yield key, value" in text_of(silent)


def test_a_slip_or_an_interrupt_shows_none_of_splitmrs_own_code(here, execute):
    here.write("in", "to be\n")
    _, colon, indent, stopped = map(text_of, execute(
        "%load_ext splitmr\nimport os, signal, time\nKERNEL = os.getpid()",
        "%%mapreduce in\nclass Job(MRJob):\n  def mapper(self, _, line)\n    yield 1, 1",
        "%%mapreduce in\nclass Job(MRJob):\n  pass\nyield 1, 1",
        "%%mapreduce in\nclass Job(MRJob):\n  def mapper(self, _, line):\n"
        "    os.kill(KERNEL, signal.SIGINT)\n    time.sleep(600)"))
    assert "line 3" in colon and "def mapper(self, _, line)" in colon and "SyntaxError" in colon
    assert "line 4" in indent and "yield 1, 1" in indent and "outside function" in indent
    assert "cell.py" not in colon + indent
    assert stopped == "KeyboardInterrupt: the job was stopped."


SOLUTIONS = {
    "lengths": """
    def mapper(self, _, line):
        return [(len(word), 1) for word in line.split()]
""",
    "mean": """
    def mapper(self, _, line):
        city, degrees = line.split()
        yield city, (float(degrees), 1)
    def combiner(self, city, pairs):
        yield city, [sum(column) for column in zip(*pairs)]
    def reducer(self, city, pairs):
        total, count = map(sum, zip(*pairs))
        yield city, total / count
""",
    "index": """
    def mapper(self, _, line):
        document, *words = line.split()
        return [(word, document) for word in words]
    def reducer(self, word, documents):
        yield word, sorted(set(documents))
""",
    "join": """
    def mapper(self, _, line):
        table, student, text = line.split()
        yield student, (table, text)
    def reducer(self, student, rows):
        rows = list(rows)
        points = sum(int(text) for table, text in rows if table == "mark")
        return [(text, points) for table, text in rows if table == "student"]
""",
    "rank": """
    def share(self, page, rank, links):
        return [(page, links), *((link, rank / len(links)) for link in links)]
    def start(self, _, line):
        page, *links = line.split()
        return self.share(page, 1, links)
    def next_round(self, page, values):
        values = list(values)
        [links] = [value for value in values if isinstance(value, list)]
        return self.share(page, next(self.finish(page, values))[1], links)
    def finish(self, page, values):
        yield page, 0.15 + 0.85 * sum(value for value in values if not isinstance(value, list))
""",
}


def test_the_notebook_is_made_from_the_tutorial(here):
    here.run(ROOT / "scripts/make-notebook", "--check", program=sys.executable)


CELLS = [(cell["cell_type"], "".join(cell["source"]))
         for cell in json.loads((ROOT / "examples/tutorial.ipynb").read_text())["cells"]]


def test_the_first_exercise_is_marked_within_400_words_and_needs_no_other_page():
    text = " ".join(source for _, source in CELLS)
    assert len(text[:text.index("--expect lengths.answer")].split()) < 400
    assert "](" not in text


def test_the_tutorial_runs_alone_and_only_a_solved_exercise_passes(execute):
    sources = [source for kind, source in CELLS if kind == "code"]
    marking = [source for source in sources if "--expect" in source]
    # A student may run any cell twice.
    sources = [source for source in sources
               for _ in range(1 if "check" in source or "splitmr.run(" in source else 2)]
    solved = [f"%%writefile -a exercise_{name}.py\n{text}" for name, text in SOLUTIONS.items()]
    outputs = execute(*sources, *solved, *marking)
    assert [each for cell in outputs for each in cell if each.output_type == "error"] == []
    texts = list(zip([*sources, *solved, *marking], map(text_of, outputs)))
    verdicts = [text.split()[-1] for source, text in texts if source in marking]
    assert verdicts == ["failed"] * len(SOLUTIONS) + ["passed"] * len(SOLUTIONS), texts[-4:]
    assert sum("<iframe" in str(cell) for cell in outputs) == 3
    assert not any("warning" in text for _, text in texts[-len(marking):])
    assert not any("exists" in text for _, text in texts)
