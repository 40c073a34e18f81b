"""Twenty everyday jobs, each as splitmr's arguments and as a query for DuckDB and ClickHouse."""

from typing import NamedTuple


class Job(NamedTuple):
    source: str
    arguments: str  # less INPUT and OUTPUT
    duckdb: str  # @ stands for the source's quoted path
    clickhouse: str


def duckdb_csv(delimiter: str, columns: str, more: str = "") -> str:
    return (f"read_csv(@, delim={delimiter}, columns={{{columns}}}, "
            f"header=false, auto_detect=false{more})")


# Each table as DuckDB reads it, and as ClickHouse does.
LINES = duckdb_csv("chr(1)", "line: TEXT", ", quote='', escape=''"), "file(@, LineAsString)"
READINGS = duckdb_csv("';'", "place: TEXT, t: DOUBLE"), "file(@, CSV, 'place String, t Float64')"
ORDERS = (
    "read_csv(@, types={amount: 'DECIMAL(12,2)', day: TEXT})",
    "file(@, CSVWithNames, 'day String, customer String, city String, amount Decimal(12,2)')",
)
EVENTS = "read_json(@)", "file(@, JSONEachRow, 'user Tuple(city String), amount Float64')"
LOG = (
    duckdb_csv("' '", "t: TEXT, client: TEXT, verb: TEXT, url: TEXT, status: INT, size: BIGINT, "
                      "agent: TEXT"),
    "(WITH splitByChar(' ', line, 6) AS f "
    f"SELECT f[2] client, f[4] url, toInt64(f[6]) size FROM {LINES[1]})",
)

DUCKDB_SPLIT = "string_split(replace(replace(line, chr(9), ' '), chr(12), ' '), ' ')"
BY_KEY = "GROUP BY 1 ORDER BY 1"
TOP = "GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 100"


def words(source: str, options: str = "", tail: str = BY_KEY) -> Job:
    return Job(
        source,
        f"wordcount {options}",
        f"SELECT w, count(*) FROM (SELECT unnest({DUCKDB_SPLIT}) w FROM {LINES[0]}) "
        f"WHERE w <> '' {tail}",
        f"SELECT arrayJoin(splitByWhitespace(line)) w, count() FROM {LINES[1]} {tail}",
    )


def ngrams(n: int, options: str, tail: str) -> Job:
    joined = " || ' ' || ".join(f"a[i + {k}]" for k in range(n))
    return Job(
        "mixed.txt",
        f"wordcount --ngram {n} {options}",
        "SELECT g, count(*) FROM "
        f"(SELECT unnest(list_transform(range(1, len(a) - {n - 2}), i -> {joined})) g FROM "
        f"(SELECT list_filter({DUCKDB_SPLIT}, w -> w <> '') a FROM {LINES[0]})) {tail}",
        f"SELECT arrayStringConcat(arrayJoin(arrayShingles(a, {n})), ' ') g, count() FROM "
        f"(SELECT splitByWhitespace(line) a FROM {LINES[1]} WHERE length(a) >= {n}) {tail}",
    )


def query(source: str, arguments: str, table: tuple[str, str], columns: str, tail: str = BY_KEY,
          clickhouse_settings: str = "") -> Job:
    duckdb, clickhouse = (f"SELECT {columns} FROM {each} {tail}" for each in table)
    return Job(source, arguments, duckdb, f"{clickhouse} {clickhouse_settings}")


def sort(source: str, options: str = "", columns: str = "line") -> Job:
    return query(source, f"sort {options}", LINES, columns, "ORDER BY 1")


JOBS = {
    "words-prose": words("prose.txt"),
    "words-mixed": words("mixed.txt"),
    "words-code": words("code.txt"),
    "words-top": words("mixed.txt", "--top 100", TOP),
    "words-gzip": words("prose.txt.gz"),
    "words-zstd": words("prose.txt.zst"),
    "ngrams-all": ngrams(2, "", BY_KEY),
    "ngrams-top": ngrams(3, "--top 100", TOP),
    "count-readings": query(
        "readings.txt", "count -t ';' --by 1 --min 2 --max 2 --mean 2", READINGS,
        "place, count(*), min(t), max(t), avg(t)", BY_KEY, "SETTINGS format_csv_delimiter = ';'"),
    "count-csv": query(
        "orders.csv", "count --by city --sum amount", ORDERS, "city, count(*), sum(amount)"),
    "count-csv-many": query(
        "orders.csv", "count --by customer,day --sum amount", ORDERS,
        "customer, day, count(*), sum(amount)", "GROUP BY 1, 2 ORDER BY 1, 2"),
    "count-jsonl": query(
        "events.jsonl", "count --by user.city --sum amount", EVENTS,
        "user.city, count(*), sum(amount)"),
    "count-log-urls": query("access.log", "count --by 4 --top 100", LOG, "url, count(*)", TOP),
    "count-log-clients": query(
        "access.log", "count --by 2 --sum 6", LOG, "client, count(*), sum(size)"),
    "count-log-pattern": Job(
        "access.log", r"count --pattern 'catalogue/(\w+)/' --by 1",
        r"SELECT regexp_extract(line, 'catalogue/([\pL\d_]+)/', 1), count(*) "
        f"FROM {LINES[0]} {BY_KEY}",
        rf"SELECT extract(line, 'catalogue/([\\pL\\d_]+)/'), count() FROM {LINES[1]} {BY_KEY}"),
    "sort-records": sort("records.txt"),
    # DuckDB reads an empty line as NULL.
    "sort-prose": sort("prose.txt", "", "coalesce(line, '')"),
    "sort-log": sort("access.log"),
    "sort-log-by-url": Job(
        "access.log", "sort -k4,4",
        f"SELECT line FROM {LINES[0]} ORDER BY split_part(line, ' ', 4), line",
        f"SELECT line FROM {LINES[1]} ORDER BY splitByChar(' ', line)[4], line"),
    "sort-unique": sort("mixed.txt", "-u", "DISTINCT coalesce(line, '')"),
}
