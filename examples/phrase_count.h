// `splitmr wordcount` with its options: other rules for words, stop words, n-grams and documents.
#pragma once

#include <splitmr/pattern.h>
#include <splitmr/splitmr.h>
#include <splitmr/unicode_words.h>

#include "word_set.h"

// Joins words with spaces, so that each run of `length` words is a view of one buffer.
class Phrases {
 public:
  explicit Phrases(std::size_t length = 1) : length_(length) {}

  // `found` is called with a range of a few hundred phrases at a time, here or in flush().
  [[gnu::always_inline]] void add(std::string_view word, const auto& found) {
    if (end_ + word.size() >= text_.size() - splitmr::copy_slack || waiting_ == phrases_.size())
        [[unlikely]] {
      flush(found);
      compact(word.size());
    }
    starts_[words_++ % starts_.size()] = end_;
    splitmr::copy_short(word, &text_[end_]);
    end_ += word.size();
    if (words_ >= length_) {
      const std::size_t start = starts_[(words_ - length_) % starts_.size()];
      phrases_[waiting_++] = {&text_[start], end_ - start};
    }
    text_[end_++] = ' ';
  }

  // No phrase spans the end of a record, or a stop word.
  void end_run() { words_ = 0; }

  [[gnu::noinline]] void flush(const auto& found) {
    found(std::span(phrases_).first(std::exchange(waiting_, 0)));
  }

 private:
  // Keeps only the words that the next phrase needs, and makes space for `bytes` more.
  [[gnu::noinline]] void compact(std::size_t bytes) {
    const std::size_t kept = std::min(words_, length_ - 1);
    const std::size_t from = kept == 0 ? end_ : starts_[(words_ - kept) % starts_.size()];
    for (std::size_t i = words_ - kept; i < words_; ++i) starts_[i % starts_.size()] -= from;
    std::memmove(text_.data(), &text_[from], end_ -= from);
    text_.resize(std::max(text_.size(), end_ + bytes + 4096));
  }

  std::size_t length_;
  std::string text_ = std::string(256, ' ');
  std::size_t end_ = 0;
  std::size_t words_ = 0;                  // in this run
  std::array<std::size_t, 128> starts_{};  // of the latest words, in a ring
  std::size_t waiting_ = 0;
  std::array<std::string_view, 256> phrases_;
};

struct PhraseCount {
  using Key = std::string_view;
  using Value = std::int64_t;
  static constexpr auto fold = splitmr::sum;

  enum class Rule { hadoop, unicode, gpt2, cl100k };
  Rule rule = Rule::hadoop;
  std::optional<splitmr::Pattern> pattern;    // if set, words are its matches
  std::shared_ptr<const WordSet> stop_words;  // may be null
  std::size_t length = 1;                     // of a phrase, in words
  bool counts_documents = false;              // a phrase counts once for each record
  std::int64_t min_count = 1;

  // Buffers. Each task has its own copy of the job, so even a const function may use them.
  mutable Phrases phrases{length};
  mutable WordSet seen;

  [[gnu::always_inline]] void cut(std::string_view text, const auto& found) const {
    if (pattern) return pattern->find(text, std::cref(found));
    if (rule == Rule::unicode) return splitmr::unicode_words(text, std::cref(found));
    if (rule == Rule::hadoop) {
      for (const std::string_view word : splitmr::words(text)) found(word);
      return;
    }
    for (std::size_t size = 0; !text.empty(); text.remove_prefix(size)) {
      size = rule == Rule::gpt2 ? splitmr::gpt2_token_length(text)
                                : splitmr::cl100k_token_length(text);
      found(text.substr(0, size));
    }
  }

  void map_records(auto&& records, splitmr::Emitter<PhraseCount>& out) const {
    const auto emit = [&](std::span<std::string_view> found) {
      if (counts_documents) found = seen.insert_new(found);
      if (seen.memory() > out.task().max_record)
        throw splitmr::Error("the different words of one document do not fit. Raise --memory.");
      if (seen.memory() > out.task().large_record) out.task().reserve(seen.memory());
      out.emit_each(found, 1);
    };
    for (const std::string_view record : records) {
      cut(record, [&](std::string_view word) {
        stop_words && stop_words->contains(word) ? phrases.end_run() : phrases.add(word, emit);
      });
      phrases.end_run();
      if (!counts_documents) continue;
      phrases.flush(emit);
      seen.clear();
    }
    phrases.flush(emit);
  }

  void map(splitmr::Record record, splitmr::Emitter<PhraseCount>& out) const {
    map_records(std::array{record.text}, out);
  }

  void map_block(std::string_view lines, splitmr::Emitter<PhraseCount>& out) const {
    // Where a line's end only separates words, many lines can be cut as one text.
    if (rule == Rule::unicode && length == 1 && !counts_documents) return map({0, lines}, out);
    map_records(splitmr::LineRange(lines), out);
  }

  void reduce(Key phrase, splitmr::Values<PhraseCount>& total, splitmr::Output& out) const {
    if (total.front() >= min_count) out.write(phrase, total.front());
  }
};
