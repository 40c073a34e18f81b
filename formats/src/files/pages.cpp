#include <splitmr/pages.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

namespace splitmr {
namespace {

char* checked(void* address, std::size_t size) {
  if (address == MAP_FAILED) throw std::bad_alloc();
  // Tables and sort buffers are touched all over, and huge pages spare most of the TLB misses.
  if (size >= huge_page) madvise(address, size, MADV_HUGEPAGE);
  return static_cast<char*>(address);
}

}  // namespace

Pages::Pages(std::size_t size) { resize(size); }

Pages::Pages(Pages&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Pages::~Pages() {
  if (data_ != nullptr) munmap(data_, size_);
}

void Pages::discard_before(std::size_t end) const {
  const std::size_t past_boundary = reinterpret_cast<std::uintptr_t>(data_ + end) % huge_page;
  if (end > past_boundary) madvise(data_, end - past_boundary, MADV_DONTNEED);
}

void Pages::populate() const {
  if (size_ < huge_page) std::memset(data_, 0, size_);
}

void Pages::resize(std::size_t size) {
  if (size == size_) return;
  if (size == 0) {
    *this = Pages();
  } else if (data_ == nullptr) {
    data_ = checked(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                    size);
  } else {
#ifdef SPLITMR_SANITIZED
    // ThreadSanitizer does not see mremap, and so finds races with an address's last owner.
    Pages other(size);
    std::memcpy(other.data_, data_, size < size_ ? size : size_);
    *this = std::move(other);
#else
    data_ = checked(mremap(data_, size_, size, MREMAP_MAYMOVE), size);
#endif
  }
  size_ = size;
}

}  // namespace splitmr
