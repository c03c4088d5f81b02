"""Learning, run folders, and a language's optional parts."""

import base64
import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import dreamcoder as dc
import pytest
from languages import COMMAND, add, arithmetic, mul, polynomials, run, task

QUICK = {"steps": 20_000, "iterations": 2}


@pytest.fixture(scope="module")
def model():
    return dc.learn(arithmetic(), polynomials(), test=[task("cube", lambda x: x**3)], **QUICK)


def summary(model):
    return repr(model.library), {name: one.program for name, one in model.solutions.items()}


def test_a_library_is_learned_and_a_network_trained(model):
    assert any(one.type == "int -> int" and one(5) == 26 for one in model.library)
    assert model.cycles[-1]["training"]["steps"] > 0
    assert model.test[0].solution(3) == 27
    solution = model.solve(task("new", lambda x: (x * x + 1) ** 2 + 1), steps=2_000)
    exported = {"add": add, "mul": mul}
    exec(solution.to_python(), exported)
    assert solution(10**10) == exported["program"](10**10) == (10**20 + 1) ** 2 + 1
    assert "#" in solution.program


def test_threads_do_not_change_a_counted_run(model):
    again = dc.learn(arithmetic(), polynomials(), threads=3, **QUICK)
    assert summary(again) == summary(model)


def test_a_model_is_saved_as_a_run_folder(model, folder):
    model.save("runs/mine")
    model.save("runs/mine")
    files = {"run.json", "run.lock", "train.jsonl", "test.jsonl", "report.html"}
    assert {file.name for file in Path("runs/mine").iterdir()} == {*files, "network-2.safetensors"}
    with pytest.raises(FileExistsError, match="overwrite=True"):
        dc.Model("list").save("runs/mine")

    reordered = dc.Language()
    reordered.primitive(mul)
    reordered.primitive(add)
    reordered.constant("1", 1)
    loaded, new = dc.load("runs/mine", reordered), [task("new", lambda x: x**4 + x + 1)]
    assert summary(loaded) == summary(model)
    assert loaded.solve_all(new, steps=9_000)[0].steps == model.solve_all(new, steps=9_000)[0].steps


def test_loading_says_what_differs(model):
    model.save("run")
    other = dc.Language()
    other.constant("1", 1.0)
    other.primitive(add)
    other.primitive(mul, name="times")
    message = "`1` is int in the run and real in.*only the run has `mul : "
    with pytest.raises(ValueError, match=message):
        dc.load("run", other)
    with pytest.raises(ValueError, match=r"load\(path, language\)"):
        dc.load("run")

    changed = dc.Language()
    changed.constant("1", 2)
    changed.primitive(add)
    changed.primitive(mul)
    with pytest.warns(dc.DreamcoderWarning, match="no longer fit"):
        dc.load("run", changed)


def test_run_folders_are_those_of_the_command_line():
    tasks = [task("second", lambda xs: xs[1], [[4, 7, 1], [2, 0, 5, 3], [6, 9]])]
    dc.learn("list", tasks, out="ours", **QUICK)
    assert run(COMMAND, "report", "ours").returncode == 0
    options = "--train ours/train.jsonl --steps 20000 --iterations 2 --out theirs --json"
    printed = json.loads(run(COMMAND, "learn", "list", *options.split()).stdout)
    for folder in ("ours", "theirs"):
        assert summary(dc.load(folder))[1] == printed["solutions"]
    assert dc.read_tasks("ours/train.jsonl")[0].examples == tasks[0].examples


def test_a_resumed_run_ends_as_a_whole_one(model):
    dc.learn(arithmetic(), polynomials(), steps=20_000, iterations=1, out="run")
    with pytest.raises(ValueError, match="keeps its tasks"):
        dc.learn(arithmetic(), polynomials()[1:], out="run", resume=True)
    resumed = dc.learn(arithmetic(), polynomials(), iterations=2, out="run", resume=True)
    assert summary(resumed) == summary(model)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.parametrize("out", [None, "mine"])
def test_ctrl_c_keeps_the_finished_cycles(out):
    script = f"""if True:
        import dreamcoder as dc, languages
        tasks = [*languages.polynomials(), languages.task("noise", lambda x: -x)]
        options = dict(steps=20000, iterations=10**6, out={out!r}, progress=True)
        dc.learn(languages.arithmetic(), tasks, **options)
    """
    environment = {"PYTHONPATH": ":".join(sys.path)}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        assert process.stderr.readline().startswith("cycle 1 ")
        process.send_signal(signal.SIGINT)
        rest = process.communicate(timeout=20)[1]
    assert (process.returncode, "KeyboardInterrupt" in rest) == (-signal.SIGINT, True)
    assert f"{out or 'runs/python'} holds the run" in rest
    assert dc.load(out or "runs/python", arithmetic()).solutions


def test_other_threads_run_meanwhile():
    ticks, is_done = [], threading.Event()

    def tick():
        while not is_done.wait(0.001):
            ticks.append(time.monotonic())

    threading.Thread(target=tick).start()
    assert dc.solve("list", task("noise", lambda x: hash(str(x)) % 10**9), time=0.5) is None
    is_done.set()
    assert len(ticks) > 20


def test_a_built_in_language_is_extended():
    language = dc.Language("text")

    @language.primitive
    def upper(text: str) -> str:
        return text.upper()

    solution = dc.solve(language, task("t", lambda s: s[1:].upper() + ".", ["#ab", "+cde", "-x"]))
    exported = {"upper": upper}
    exec(solution.to_python(), exported)
    assert solution("?yz") == exported["program"]("?yz") == "YZ."


def test_arc_is_extended_with_grids_as_lists():
    language = dc.Language("arc")
    shift = lambda grid: [[(cell * 3 + row[0]) % 10 for cell in row] for row in grid]  # noqa: E731
    language.primitive(shift, name="scramble", type="grid -> grid")
    grids = [[[(7 * x * y + x + n) % 10 for x in range(5)] for y in range(4)] for n in range(3)]
    assert dc.solve(language, task("t", shift, grids))([[1, 2]]) == [[4, 7]]


def test_a_checker_or_a_likelihood_judges_results():
    language = arithmetic()
    language.checker(lambda bounds, result: bounds[0] < result < bounds[1])
    between = task("t", lambda x: (x * x, x * x + 2), type="int -> int")
    assert dc.solve(language, between, steps=5_000)(9) == 82

    language.likelihood(lambda output, result: -abs(output - result) * 5.0)
    noisy = task("t", lambda x: x * x + (x == 3))
    assert dc.solve(language, noisy, steps=5_000).program == "(lambda (mul $0 $0))"


def test_features_reach_the_network_and_pictures_the_report():
    def learned(features):
        language = arithmetic()
        language.features(features)
        language.picture(lambda examples: f"<svg>{examples[0]}</svg>")
        return dc.learn(language, polynomials(), steps=20_000, iterations=1)

    seeing, blind = learned(lambda inputs, y: [y / (1 + inputs[0])]), learned(lambda *_: [0])
    assert seeing.cycles[0]["training"]["loss"] != blind.cycles[0]["training"]["loss"]
    assert base64.b64encode(b"<svg>((0,), 1)</svg>").decode()[:24] in seeing.report()
    with pytest.warns(dc.DreamcoderWarning, match="the features always failed.*65 numbers"):
        learned(lambda *_: [0] * 65)


def test_programs_are_compressed_as_by_the_command(folder):
    programs = [f"(+ (* {x} {x}) (* 2 3))" for x in ("1", "2", "(f 3)", "4")]
    (folder / "programs.json").write_text(json.dumps(programs))
    printed = json.loads(run(COMMAND, "compress", "programs.json", "--json").stdout)
    assert dc.compress(programs) == printed
    assert printed["programs"] != programs


def test_results_display_in_a_notebook(model, monkeypatch):
    import IPython.display

    class Shell:
        kernel = None

    class Handle:
        def update(self, content, raw):
            shown.append(content["text/html"])

    shown = []
    monkeypatch.setattr(IPython, "get_ipython", Shell)
    monkeypatch.setattr(IPython.display, "display", lambda *_, **__: Handle())
    language = dc.Language()
    language.primitive(add, name="<b>")
    solution = dc.learn(language, [task("t", lambda x: 2 * x)], **QUICK).solutions["t"]
    assert '<progress value="1" max="1"></progress> after cycle 2' in shown[-1]
    assert "(&lt;b&gt; x x)" in solution._repr_html_()
    assert model._repr_html_().count("<tr>") == 1 + len(model.library)


def test_the_strings_language_is_built_in():
    names = ["Ada Byron", "Alan Turing", "Grace Hopper"]
    solution = dc.solve("strings", task("t", lambda name: name.split()[1].upper() + "!", names))
    assert solution("Jo March") == "MARCH!"
