// `splitmr wordcount --ngram N --stop-words FILE`: runs of N words that hold no stop word.
#pragma once

#include <splitmr/splitmr.h>
#include <splitmr/unicode_words.h>

#include <unordered_set>

struct PhraseCount {
  using Key = std::string_view;
  using Value = std::int64_t;
  static constexpr auto fold = splitmr::sum;

  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using WordSet = std::unordered_set<std::string, Hash, std::equal_to<>>;

  std::size_t length = 1;
  bool is_unicode = false;
  std::shared_ptr<const WordSet> stop_words;  // may be null

  // Joins words with spaces, so that each phrase is a view of one buffer.
  class Phrases {
   public:
    Phrases(std::size_t length, splitmr::Emitter<PhraseCount>& out) : length_(length), out_(out) {}

    [[gnu::always_inline]] void add(std::string_view word) {
      if (end_ + word.size() >= text_.size() - splitmr::copy_slack || found_ == phrases_.size())
          [[unlikely]]
        emit_and_compact(word.size());
      starts_[words_++ % starts_.size()] = end_;
      splitmr::copy_short(word, &text_[end_]);
      end_ += word.size();
      phrases_[found_] = {starts_[(words_ - length_) % starts_.size()], end_};
      found_ += words_ >= length_ ? 1 : 0;
      text_[end_++] = ' ';
    }

    // No phrase spans the end of a record, or a stop word.
    void end_run() { words_ = 0; }

    void emit() {
      for (const auto& [start, end] : std::span(phrases_).first(std::exchange(found_, 0)))
        out_.emit({&text_[start], end - start}, 1);
    }

   private:
    // Keeps only the words that the next phrase needs.
    [[gnu::noinline]] void emit_and_compact(std::size_t bytes) {
      emit();
      const std::size_t kept = std::min(words_, length_ - 1);
      const std::size_t from = kept == 0 ? end_ : starts_[(words_ - kept) % starts_.size()];
      for (std::size_t i = words_ - kept; i < words_; ++i) starts_[i % starts_.size()] -= from;
      std::memmove(text_.data(), &text_[from], end_ -= from);
      text_.resize(std::max(text_.size(), end_ + bytes + 4096));
    }

    std::size_t length_;
    splitmr::Emitter<PhraseCount>& out_;
    std::string text_ = std::string(256, ' ');
    std::size_t end_ = 0;
    std::size_t words_ = 0;                  // in this run
    std::array<std::size_t, 128> starts_{};  // of the latest words, in a ring
    std::size_t found_ = 0;
    std::array<std::pair<std::size_t, std::size_t>, 256> phrases_;
  };

  template <class Found>
  [[gnu::always_inline]] void cut(std::string_view text, const Found& found) const {
    if (is_unicode) return splitmr::unicode_words(text, std::cref(found));
    for (const std::string_view word : splitmr::words(text)) found(word);
  }

  void add_record(std::string_view text, Phrases& phrases) const {
    cut(text, [&](std::string_view word) {
      stop_words && stop_words->contains(word) ? phrases.end_run() : phrases.add(word);
    });
    phrases.end_run();
  }

  void map(splitmr::Record record, splitmr::Emitter<PhraseCount>& out) const {
    Phrases phrases(length, out);
    add_record(record.text, phrases);
    phrases.emit();
  }

  void map_block(std::string_view lines, splitmr::Emitter<PhraseCount>& out) const {
    Phrases phrases(length, out);
    for (const std::string_view line : splitmr::LineRange(lines)) add_record(line, phrases);
    phrases.emit();
  }
};
