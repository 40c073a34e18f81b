"""Jobs on fields: reading one, filtering rows, and ranking or thinning the result."""

from everyday import BY_KEY, LINES, ORDERS, Job

DOCS = "file(@, JSONEachRow, 'source String, text String')"
WORDS = "arrayJoin(splitByWhitespace(text))"
DUCKDB_WORDS = ("SELECT w, count(*) FROM (SELECT unnest(string_split(replace(replace(replace("
                "text, chr(9), ' '), chr(12), ' '), chr(10), ' '), ' ')) w FROM {}) "
                f"WHERE w <> '' {BY_KEY}")


def words(options: str, word: str = WORDS, tail: str = BY_KEY) -> Job:
    return Job("docs.jsonl", f"wordcount --field text {options}", "",
               f"SELECT {word} w, count() c FROM {DOCS} {tail}")


def orders(options: str, columns: str, tail: str = BY_KEY) -> Job:
    return Job("orders.csv", f"count {options}", "", f"SELECT {columns} FROM {ORDERS[1]} {tail}")


# A job with no query for DuckDB is timed beside ClickHouse alone.
JOBS = {
    "words-jsonl": words("")._replace(
        duckdb=DUCKDB_WORDS.format("read_json(@, columns={text: TEXT}, format='nd')")),
    "words-parquet": Job(
        "docs.parquet", "wordcount --field text", DUCKDB_WORDS.format("read_parquet(@)"),
        f"SELECT {WORDS} w, count() FROM file(@, Parquet, 'text String') {BY_KEY}"),
    "where-words": words("--where source=code", tail=f"WHERE source = 'code' {BY_KEY}"),
    "where-csv": orders(
        "--by city --sum amount --where 'amount > 500' --where 'day >= 2024-07-01'",
        "city, count(), sum(amount)", f"WHERE amount > 500 AND day >= '2024-07-01' {BY_KEY}"),
    "where-log": Job(
        "access.log", "count --by 4 --where 5=404", "",
        f"WITH splitByChar(' ', line, 5) AS f SELECT f[4], count() FROM {LINES[1]} "
        f"WHERE toInt64(f[5]) = 404 {BY_KEY}"),
    "word-pattern": words("--word-pattern '[A-Za-z]+'", "arrayJoin(extractAll(text, '[A-Za-z]+'))"),
    "documents": words("--documents", "arrayJoin(arrayDistinct(splitByWhitespace(text)))"),
    "min-count": words("--min-count 5", tail="GROUP BY 1 HAVING c >= 5 ORDER BY 1"),
    "order-count": words("--order count", tail="GROUP BY 1 ORDER BY 2 DESC, 1"),
    "order-sum": orders("--by customer --sum amount --order sum_amount",
                        "customer, count(), sum(amount)", "GROUP BY 1 ORDER BY 3 DESC, 1"),
    "distinct": orders("--by city --distinct customer", "city, count(), uniqExact(customer)"),
    "number-format": Job(
        "prices.csv", "count --by city --sum price --number-format '$1,234.50'", "",
        "SELECT city, count(), sum(toDecimal64(replaceAll(substring(price, 2), ',', ''), 2)) "
        f"FROM file(@, CSVWithNames, 'city String, price String') {BY_KEY}"),
}
