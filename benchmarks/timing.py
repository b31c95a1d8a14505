"""Wall-clock time and peak memory of every command and public function, at three input sizes.

The words are the most frequent Finnish ones in `wordfreq`. A command is timed end to end in a new process,
with populated caches. A function is timed after a warm-up call on the built-in sample.
"""

import argparse
import contextlib
import json
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.harness import print_header, print_row

WORD_COUNTS = 300, 30_000, 300_000
SURVEY_LIST_LENGTH = 3000
"""`survey` receives the same words as the other commands, split into lists of this length."""

COMMANDS = [
    "inspect WORDS",
    "diagnose WORDS",
    "diagnose WORDS --report report.html",
    "fit WORDS",
    "fit WORDS --model hmm --output fit.nc",
    "compare WORDS",
    "vhc WORDS --classes äöy/ie/aou",
    "pmi WORDS",
    "cooccurrence WORDS",
    "d2l PAIRS",
    "survey LISTS",
    *(f"study {name} WORDS" for name in ("convergence", "calibration", "size", "sensitivity", "models")),
]
COMMANDS_WITHOUT_INPUT = [
    "--help",
    "languages",
    *(f"replicate {paper}" for paper in ("knowles", "caplan-kodner", "belth")),
]
FUNCTION_CALLS = [
    "vh.read(path, language='fin')",
    "vh.read(path)",
    "vh.sukhotin(path)",
    "vh.alternating_hmm(path)",
    "vh.diagnose(corpus)",
    "vh.write_report(diagnosis, 'report.html')",
    "vh.fit(mixture)",
    "vh.fit(hmm)",
    "vh.fit(mixture, 'collapsed-gibbs')",
    "vh.fit(hmm, 'forward-backward')",
    "vh.marginal_likelihood(hmm)",
    "vh.relabel(tree)",
    "vh.relabel(tree, 'stephens')",
    "str(vh.summarise(tree))",
    "vh.save(tree, 'fit.nc'); vh.load('fit.nc')",
    "hmm.score(tree)",
    "hmm.state_probabilities(tree)",
    "hmm.simulate(tree)",
    "vh.vhc(corpus, 'äöy/ie/aou')",
    "vh.pmi(corpus)",
    "vh.phi(corpus)",
    "vh.D2L().fit(pairs)",
]
ARGUMENT_EXPRESSIONS = {
    "corpus": "vh.read(path, language='fin')",
    "mixture": "vh.Mixture(corpus)",
    "hmm": "vh.HMM(corpus)",
    "tree": "vh.fit(hmm)",
    "diagnosis": "vh.diagnose(corpus)",
}
"""The expression for each argument name in `FUNCTION_CALLS`. It is evaluated before timing starts."""


def write_inputs() -> None:
    """Write a word list, a pair table and a survey directory per size in the working directory."""
    import wordfreq

    from benchmarks.d2l import generate_finnish_pairs

    words = (word for word in wordfreq.iter_wordlist("fi") if set(word) <= set("adeghijklmnoprstuvyäö"))
    frequent_words = list(islice(words, max(WORD_COUNTS)))
    for word_count in WORD_COUNTS:
        Path(f"words-{word_count}.txt").write_text("\n".join(frequent_words[:word_count]), "utf-8")
        pairs = ["UF\tSF", *map("\t".join, generate_finnish_pairs(word_count // 3))]
        Path(f"pairs-{word_count}.tsv").write_text("\n".join(pairs), "utf-8")
        Path(f"lists-{word_count}").mkdir()
        for start in range(0, word_count, SURVEY_LIST_LENGTH):
            chunk = frequent_words[start : min(start + SURVEY_LIST_LENGTH, word_count)]
            Path(f"lists-{word_count}/{start}.txt").write_text("\n".join(chunk), "utf-8")


def time_process(*arguments: str) -> str:
    """Run a child process, and return the table cell of its time and peak memory."""
    start_time = time.perf_counter()
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    stderr_output = process.stderr.read() if process.stderr else b""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{shlex.join(arguments)} failed:\n{stderr_output.decode()}")
    return format_cell(time.perf_counter() - start_time, usage)


def time_command(command: str, word_count: int) -> str:
    """Run `vharmony COMMAND` on the inputs of `word_count` words, and return its table cell."""
    inputs = {"WORDS": f"words-{word_count}.txt", "LISTS": f"lists-{word_count}"}
    for name, path in inputs.items():
        command = command.replace(name, f"{path} --language fin")
    arguments = command.replace("PAIRS", f"pairs-{word_count}.tsv").split()
    return time_process(str(Path(sys.executable).with_name("vharmony")), *arguments)


def time_function(call: str) -> list[str]:
    """Return the table cells of `call`. Sizes increase, so the process's peak RSS belongs to the latest."""
    import vharmony as vh

    class LazyNamespace(dict[str, Any]):
        def __missing__(self, name: str) -> Any:
            return self.setdefault(name, eval(ARGUMENT_EXPRESSIONS[name], {}, self))

    cells = []
    code = compile(call, call, "exec")
    for word_count in WORD_COUNTS[0], *WORD_COUNTS:
        namespace = LazyNamespace(
            vh=vh, path=f"words-{word_count}.txt" if cells else "finnish", pairs=f"pairs-{word_count}.tsv"
        )
        for name in ARGUMENT_EXPRESSIONS.keys() & code.co_names:
            namespace[name]  # evaluates the argument outside the timed region
        start_time = time.perf_counter()
        exec(code, {}, namespace)
        cells.append(format_cell(time.perf_counter() - start_time, resource.getrusage(resource.RUSAGE_SELF)))
    return cells[1:]


def format_cell(seconds: float, usage: resource.struct_rusage) -> str:
    """Return `seconds` to two significant digits, and the peak RSS in megabytes."""
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{float(f'{seconds:.2g}'):g} s, {megabytes:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="time only the rows that match this regular expression")
    parser.add_argument("--call", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.call:
        print(json.dumps(time_function(arguments.call)))
        return
    is_selected = re.compile(arguments.only).search
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parents[1])
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        # Runs in a child process, because later children would inherit this process's peak RSS.
        time_process(sys.executable, "-c", "from benchmarks.timing import write_inputs; write_inputs()")
        print_header("", *(f"{word_count:,} words" for word_count in WORD_COUNTS))
        baseline = "import pymc, arviz, jax"
        print_row(f"`python -c '{baseline}'`", time_process(sys.executable, "-c", baseline), "", "")
        for command in filter(is_selected, COMMANDS_WITHOUT_INPUT):
            print_row(f"`{command}`", time_command(command, 0), "", "")
        for command in filter(is_selected, COMMANDS):
            if not command.startswith("study"):
                time_command(command, WORD_COUNTS[0])
            print_row(f"`{command}`", *(time_command(command, word_count) for word_count in WORD_COUNTS))
        for call in filter(is_selected, FUNCTION_CALLS):
            output = subprocess.check_output([sys.executable, "-m", "benchmarks.timing", "--call", call])
            print_row(f"`{call}`", *json.loads(output))


if __name__ == "__main__":
    main()
