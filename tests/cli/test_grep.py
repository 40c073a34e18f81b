"""grep: what its patterns mean, and where the pattern goes."""

import random
import re
from collections import Counter

import pytest


def grep(here, text, *arguments):
    lines = here.run("grep", "-", "-", *arguments, input=text.encode()).stdout.decode().split("\n")
    return {match: int(count) for count, match in (line.split("\t", 1) for line in lines[:-1])}


@pytest.mark.parametrize("pattern, text, unicode, ascii", [
    (r"\w+", "naïve café", ["naïve", "café"], ["na", "ve", "caf"]),
    (r"\bcafé\b", "naïve café", ["café"], []),
    (r"\bcaf\b", "naïve café", [], ["caf"]),
    (r"\Bve", "naïve", ["ve"], []),
    (r"\w+", "cafe\u0301 हिन्दी", ["cafe\u0301", "हिन्दी"], ["cafe"]),
    (r"\d\d", "४२ 42", ["४२", "42"], ["42"]),
    (r"a\sb", "a\u00a0b", ["a\u00a0b"], []),
    (r"\S+", "a\u3000b", ["a", "b"], ["a\u3000b"]),
    (r"[\w-]+", "Saône-et-Loire", ["Saône-et-Loire"], ["Sa", "ne-et-Loire"]),
    (r"[^\W\d_]+", "é_ж४z", ["é", "ж", "z"], ["z"]),
])
def test_classes_know_unicode_unless_told(here, pattern, text, unicode, ascii):
    assert grep(here, text + "\n", pattern) == Counter(unicode)
    assert grep(here, text + "\n", "--ascii", pattern) == Counter(ascii)


def test_random_patterns_count_as_pythons_do(here):
    dice = random.Random(3)
    atoms = [*"aéж7-.", r"\w", r"\W", r"\d", r"\D", r"\s", r"\S", r"[\w-]", r"[^\s\d]",
             r"[^\Wé]", r"[\D7]", r"\x61", "[а-я]"]
    lines = ["".join(dice.choices("aAéÉж日7४_ \u2003-—😀" if n % 3 else "aA7_ -", k=12))
             for n in range(60)]
    for _ in range(60):
        pattern = dice.choice(["", "", "(?i)"]) + "|".join(
            "".join(dice.choice(["", "", r"\b", r"\B"]) + dice.choice(atoms)
                    + dice.choice(["", "", "+", "+?", "{1,2}"]) for _ in range(dice.randint(1, 3)))
            + dice.choice(["", r"\b", "$"]) for _ in range(dice.randint(1, 2)))
        expected = Counter(match for line in lines for match in re.findall(pattern, line))
        assert grep(here, "\n".join(lines), "--", pattern) == expected, pattern


def test_random_look_around_and_back_references_count_as_pythons_do(here):
    dice = random.Random(4)
    atoms = [*"aé7-.", r"\w", r"\W", r"\S", r"[^\W\d]"]
    around = ["", "(?={})", "(?!{})", "(?<={})", "(?<!{})", r"(?:\1)", r"\b", "(?:{}|a-)"]
    lines = ["".join(dice.choices("aAé7 -" if n % 2 else "aA7 -", k=12)) for n in range(60)]
    for _ in range(60):
        pattern = f"({dice.choice(atoms)}{dice.choice(['', '+', '+?'])})" + "".join(
            dice.choice(around).format(dice.choice(atoms)) + dice.choice(["", *atoms])
            for _ in range(2))
        expected = Counter(match[0] for line in lines for match in re.finditer(pattern, line))
        assert grep(here, "\n".join(lines), "--", pattern) == expected, pattern


def test_a_pattern_that_backtracks_too_much_is_named_with_its_record(here):
    here.write("in", "fine\n" + "word " * 30 + "!\n")
    error = here.run("grep", "in", "out", r"(\w+\s?)+(?=$)", status=1).err
    assert r"'(\w+\s?)+(?=$)' backtracks too much" in error and "'word word " in error
    assert here.names() == ["in"]
    assert here.run("grep", "in", "-", r"(\w++\s?)+(?=$)").stdout == b"1\tfine\n"


@pytest.mark.parametrize("pattern", ["[a-z&&[^x]]", r"[\w&&\D]", "[a[bc]]", r"(?U)\w+", "(?iU:a+)"])
def test_a_pattern_that_java_reads_otherwise_is_refused(here, pattern):
    assert "cannot use the pattern" in here.run("grep", "-", "-", pattern, status=2).err


@pytest.mark.parametrize("arguments", [
    "ERROR logs -", "ERROR logs -o x.txt", "a.*b logs out", "ERROR logs/a -", "ERROR logs/* -",
    "ERROR logs/a logs/a out", "l.* logs out", "l* logs out", "logs logs/a -", "[a- logs -",
    "ERROR - -",
    "http://x logs -", "--group 1 a(b) logs -", "--overwrite ERROR logs out", "-r ERROR logs/ (",
])
def test_a_pattern_given_first_is_told_where_to_go(here, arguments):
    log = here.write("logs/a", "ERROR\n")
    done = here.run("grep", *arguments.split(), status=None)
    assert done.returncode in (1, 2) and "goes last" in done.err and done.stdout == b""
    assert here.names() == ["logs"] and here.names("logs") == ["a"] and log.read_text() == "ERROR\n"


def test_other_errors_say_nothing_of_the_order(here):
    here.write("in", "a\n")
    here.run("grep", "in", "out", "a")
    assert "goes last" not in here.run("grep", "in", "out", "a", status=1).err
    assert "goes last" not in here.run("grep", "in", "nowhere", "-", "a", status=1).err


@pytest.mark.parametrize(
    "options, expected",
    [
        (["[a-z]+=[0-9]*"], "2\tb=1\n1\ta=22\n1\tc=\n"),
        (["--group", 1, "=([0-9]*)"], "3\t1\n1\t22\n"),
        (["-i", "--top", 2, "b"], "2\tb\n1\tB\n"),
        (["-F", "--", "-x."], "1\t-x.\n"),
        (["^.|z*"], "1\tB\n1\tb\n1\tc\n"),
        (["nothing"], ""),
    ],
)
def test_grep_counts_matches(here, options, expected):
    here.write("in", "b=1 a=22\r\nB=1 b=1\nc= -x. -xy")
    for split in (3, 1000):
        done = here.run("grep", "--max-split", split, "in", "-", *options)
        assert done.stdout.decode() == expected
