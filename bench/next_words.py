"""For each word, the words that most often follow it: a job that spends its time in the reducer."""

from collections.abc import Iterator

from splitmr import MRJob


class NextWords(MRJob):
    def mapper(self, _: None, line: str) -> Iterator[tuple[str, str]]:
        words = line.split()
        yield from zip(words, words[1:])

    def reducer(self, word: str, others: Iterator[str]) -> Iterator[tuple[str, list[str]]]:
        counts: dict[str, int] = {}
        for other in others:
            counts[other] = counts.get(other, 0) + 1
        yield word, sorted(counts, key=lambda other: (-counts[other], other))[:3]


if __name__ == "__main__":
    NextWords.run()
