"""The pre-tokens are those of Python's regex module, which only this folder's tests can import."""

import json
from collections import Counter

import pytest
import regex
from conftest import ROOT
from test_results import tricky_texts

# The manual has both patterns, as OpenAI wrote them.
MANUAL = (ROOT / "docs/reference/built-in.md").read_text("utf-8")
PATTERNS = dict(zip(["gpt2", "cl100k"], MANUAL.split("```regex\n")[1].splitlines()))
SCRIPTS = ("Ёлка стоит 1 200 ₽. Καλημέρα, κόσμε! مرحبًا ١٢٣٤ שָׁלוֹם नमस्ते दुनिया ๑๒ สวัสดีครับ "
           "你好，世界。こんにちは　カタカナ 안녕하세요 Ⅻ ½\r\n")


@pytest.mark.parametrize("rule", ["gpt2", "cl100k"])
def test_pre_tokens_are_those_of_the_regex_module(here, rule):
    texts = [SCRIPTS, MANUAL, *tricky_texts()]
    here.write("d.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    here.run("wordcount", "--field", "text", "--words", rule, "d.jsonl", "-o", "out.jsonl")
    rows = map(json.loads, (here.path / "out.jsonl").read_bytes().split(b"\n")[:-1])
    assert {row["word"]: row["count"] for row in rows} == Counter(
        token for text in texts for token in regex.findall(PATTERNS[rule], text))
