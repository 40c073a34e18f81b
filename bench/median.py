"""The median length of the lines that start with each word: a job that mostly reduces."""

from collections.abc import Iterator

from splitmr import MRJob


class Median(MRJob):
    def mapper(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        for word in line.split(maxsplit=1)[:1]:
            yield word, len(line)

    def reducer(self, word: str, lengths: Iterator[int]) -> Iterator[tuple[str, list[int]]]:
        ordered = sorted(lengths)
        yield word, [len(ordered), ordered[len(ordered) // 2]]


if __name__ == "__main__":
    Median.run()
