"""Counts GPT-2's pre-tokens with Hugging Face's tokenizers, which it does to train a vocabulary.

usage: pre_tokens.py FILE.jsonl RESULT_FILE
"""

import importlib
import json
import sys

tokenizers = importlib.import_module("tokenizers")  # It is in an environment of its own.
tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel())
tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
trainer = tokenizers.trainers.WordLevelTrainer(vocab_size=1 << 30, show_progress=False)
with open(sys.argv[1], "rb") as lines:
    tokenizer.train_from_iterator((json.loads(line)["text"] for line in lines), trainer)
with open(sys.argv[2], "w") as result:
    print(tokenizer.get_vocab_size(), file=result)
