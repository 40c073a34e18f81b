// Memory straight from the kernel. It starts as zeros, costs nothing until touched, and goes back
// at once when freed, which is what lets a memory budget hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SPLITMR_SANITIZED
#endif
#endif

namespace splitmr {

// Whether `count` bytes from `at` lie in its page. If so, a scanner may load them all at once,
// though its text ends sooner, and mask off the rest. The sanitizers are not asked to accept that.
inline bool can_load([[maybe_unused]] const char* at, [[maybe_unused]] std::size_t count) {
#if defined(SPLITMR_SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return false;
#else
  return reinterpret_cast<std::uintptr_t>(at) % 4096 <= 4096 - count;
#endif
}

// For a buffer that outlives a task: a large record's memory must go back with the task.
inline void release_if_large(std::string& buffer) {
  if (buffer.capacity() > 256 << 10) std::string().swap(buffer);
}

inline constexpr std::size_t huge_page = 2 << 20;

class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t size);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  // Keeps the contents, but may move them.
  void resize(std::size_t size);

  // For new pages that will be read before they are written. Each would otherwise be mapped twice,
  // and the second time interrupts every other core.
  void populate() const;

  // Gives back the whole huge pages before `end`, whose contents are needed no more.
  void discard_before(std::size_t end) const;

  char* data() const { return data_; }
  std::size_t size() const { return size_; }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace splitmr
