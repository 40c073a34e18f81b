"""What bench/run measures. A contest is some commands that must all write the same bytes."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, replace

import corpus
from everyday import JOBS, Job

PATTERNS = [
    "spin_lock_irqsave",
    "CONFIG_[A-Z0-9_]+",
    "[a-z]+_lock",
    "[0-9]{4}-[0-9]{2}",
    "0x[0-9a-f]+",
    "(?i)copyright",
    "kmalloc|kfree|vmalloc",
    "^#include <[a-z/]+",
    r"\w+\(",
]
GPT2 = (r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\v\p{L}\p{N}]+"
        r"|[\s\v]+(?![^\s\v])|[\s\v]+")


@dataclass(frozen=True)
class Entrant:
    label: str
    # For bash, in the folder of the inputs, with $SPLITMR, $JOBS, $BENCH and $OUT set.
    command: str
    # Entrants are compared only with those that read the same text.
    text: str = ""
    # It takes so long that it runs once.
    is_slow: bool = False
    has_json_keys: bool = False
    is_peer: bool = False
    # It prints its own seconds, which leave out its start.
    times_itself: bool = False


@dataclass(frozen=True)
class Contest:
    # Contests whose names have the same first word are summed up together.
    name: str
    # Their names in make-inputs, separated by spaces.
    inputs: str
    entrants: list[Entrant]
    # Peers add in floating point, so numbers are compared to three places.
    has_totals: bool = False


def ours(arguments: str, label: str = "", text: str = "", after: str = "") -> Entrant:
    return Entrant(label or "splitmr", f'"$SPLITMR" {arguments} -q "$OUT" {after}', text)


def own_job(name: str, label: str) -> Entrant:
    return Entrant(label, f'"$JOBS/{name}" -q prose.txt "$OUT"')


def streaming(arguments: str) -> Entrant:
    return Entrant("splitmr", f'"$SPLITMR" streaming {arguments} -q -output "$OUT"')


def in_python(label: str, sources: str, text: str = "") -> Entrant:
    job = '"$SPLITMR" python "$BENCH/../examples/python/word_count.py"'
    return Entrant(label, f'{job} -q {sources} "$OUT"', text, has_json_keys=True)


def twenty_times(entrant: Entrant) -> Entrant:
    command = f'for i in $(seq 20); do {entrant.command}; done > "$OUT"'.replace('"$OUT";', "-;")
    return Entrant(entrant.label, command, entrant.label)


def peer(name: str, source: str, argument: str = "", is_slow: bool = False) -> Entrant:
    command = f'"$BENCH/peer" {name} {source} "$OUT" {argument}'
    return Entrant(name.split("-")[-1], command, is_slow=is_slow, is_peer=True,
                   times_itself=name == "clickhouse")


def duckdb_in(memory: str, job: Job) -> Entrant:
    entrant = peer("duckdb", job.source, shlex.quote(job.duckdb))
    return replace(entrant, command=f"DUCKDB_MEMORY={memory} {entrant.command}")


def against_sql(name: str, job: Job) -> Contest:
    queries = {"duckdb": job.duckdb, "clickhouse": job.clickhouse}
    entrants = [
        ours(f"{job.arguments} --no-sync {job.source}"),  # The peers do not sync either.
        *(peer(who, job.source, shlex.quote(query)) for who, query in queries.items() if query),
    ]
    return Contest(name, job.source, entrants, job.arguments.startswith("count"))


def variant(arguments: str, source: str) -> Entrant:
    return ours(f"wordcount {arguments} {source}", arguments)


CONTESTS = [
    *(against_sql(f"everyday {name}", job) for name, job in JOBS.items()),
    *(against_sql(f"corpus {name}", job) for name, job in corpus.JOBS.items()),
    Contest(
        "pre-tokens gpt2",
        "docs.jsonl",
        [
            variant("--field text --words gpt2", "docs.jsonl"),
            ours(f"wordcount --field text --word-pattern {shlex.quote(GPT2)} docs.jsonl",
                 "its pattern"),
            ours("wordcount --field text --words cl100k docs.jsonl", "--words cl100k", "cl100k"),
            Entrant("tokenizers", '"$TOKENIZERS" "$BENCH/pre_tokens.py" docs.jsonl "$OUT"',
                    "only the vocabulary's size", is_slow=True, is_peer=True),
        ],
    ),
    Contest(
        "wordcount prose.txt",
        "prose.txt prose-tenth.txt",
        [
            ours("wordcount prose.txt"),
            ours("wordcount --min-split 301349250 --max-split 10000 prose.txt", "1 map"),
            ours("wordcount --max-split 10000 prose.txt", "31,135 maps"),
            variant("--threads 1", "prose.txt"),
            variant("--threads 32", "prose.txt"),
            own_job("readme_job", "the README's job"),
            own_job("textbook_job", "the textbook's job"),
            Entrant("from a pipe", 'cat prose.txt | "$SPLITMR" wordcount -q - "$OUT"'),
            ours("wordcount prose-tenth.txt", "a tenth of it", "tenth"),
            peer("wordcount-hadoop", "prose.txt", is_slow=True),
            peer("wordcount-coreutils", "prose.txt", is_slow=True),
        ],
    ),
    Contest(
        "wordcount code.txt",
        "code.txt tree",
        [
            ours("wordcount code.txt"),
            ours("wordcount -r tree", "tree/"),
            variant("--memory 128m", "code.txt"),
        ],
    ),
    Contest(
        "wordcount two-lines.txt",
        "two-lines.txt",
        [
            ours("wordcount two-lines.txt"),
            peer("duckdb", "two-lines.txt", shlex.quote(JOBS["words-prose"].duckdb)),
        ],
    ),
    Contest(
        "wordcount prose.txt.bz2",
        "prose.txt.bz2",
        [ours("wordcount prose.txt.bz2"), variant("--threads 1", "prose.txt.bz2")],
    ),
    Contest(
        "count after a bare quote",
        "bare-tenth.csv bare.csv",
        [ours(f"count --by city --sum amount {name}", name, name)
         for name in ("bare-tenth.csv", "bare.csv")],
    ),
    Contest(
        "sort records.txt, with fsync",
        "records.txt",
        [
            ours("sort records.txt"),
            ours("sort --threads 1 records.txt", "--threads 1"),
            peer("sort-gnu", "records.txt", is_slow=True),
            # No program can write and sync the result in less time than this.
            Entrant("copy, fsync", 'dd if=records.txt of="$OUT" bs=4M conv=fsync status=none',
                    "copy"),
        ],
    ),
    Contest(
        "sort by numeric keys",
        "readings-4m.txt",
        [
            ours("sort -t';' -k2,2nr -k1,1 readings-4m.txt"),
            peer("sort-gnu", "readings-4m.txt", "'-t; -k2,2nr -k1,1'", is_slow=True),
        ],
    ),
    Contest(
        "sort records.txt in 256 MiB",
        "records.txt",
        [ours("sort --memory 256m records.txt"), duckdb_in("256MiB", JOBS["sort-records"])],
    ),
    Contest(
        "sort in 64 MiB",
        "records-tenth.txt records.txt",
        [
            ours("sort --memory 64m records-tenth.txt", "a tenth", "tenth"),
            ours("sort --memory 64m records.txt", "records.txt"),
        ],
    ),
    Contest(
        "sort to gzip",
        "prose.txt",
        [
            ours("sort --compress gzip prose.txt"),
            Entrant("splitmr | pigz", '"$SPLITMR" sort -q prose.txt - | pigz > "$OUT"'),
        ],
    ),
    *(
        Contest(
            f"grep {pattern}",
            "code.txt",
            [
                ours("grep code.txt", after=shlex.quote(pattern)),
                peer("grep-ripgrep", "code.txt", shlex.quote(pattern)),
            ],
        )
        for pattern in PATTERNS
    ),
    Contest(
        "python wordcount",
        "prose-60.txt",
        [
            in_python("splitmr", "prose-60.txt"),
            peer("wordcount-python", "prose-60.txt"),
            in_python("ten times the input", "prose-60.txt " * 10, "tenfold"),
        ],
    ),
    Contest(
        "python small files",
        "tree",
        [in_python("a map for each file", "-r tree/fs"),
         in_python("--input-format combine", "-r --input-format combine tree/fs")],
    ),
    Contest(
        "python reduce",
        "prose-tenth.txt",
        [ours('python "$BENCH/next_words.py" prose-tenth.txt'),
         ours('python "$BENCH/next_words.py" --classic prose-tenth.txt', "in one process")],
    ),
    Contest(
        "python two-lines.txt, 20 times",
        "two-lines.txt",
        [twenty_times(Entrant("python3 -c pass", "python3 -c pass")),
         twenty_times(in_python("splitmr", "two-lines.txt"))],
    ),
    Contest(
        "streaming awk",
        "prose-60.txt",
        [
            streaming('--maps 4 -input prose-60.txt -mapper "$BENCH/awk/map" '
                      '-reducer "$BENCH/awk/reduce"'),
            peer("streaming-pipe", "prose-60.txt", '"$BENCH/awk"'),
        ],
    ),
    Contest(
        "streaming 1,000 maps",
        "two-lines.txt",
        [
            streaming("-input two-lines.txt " * 1000 + "-mapper cat -reducer NONE --verbatim"),
            peer("shells", "two-lines.txt", "1000"),
        ],
    ),
]
