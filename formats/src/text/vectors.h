// Vector instructions, chosen at run time. A scanner is written once, over one of the three
// instruction sets below, and with_vectors() compiles it for each:
//
//   with_vectors([&]<class Set>(Set) { return Set::find(bytes, '\n'); });
//
// Each function looks at 64 bytes. Bit i of a mask stands for byte i.
#pragma once

#include <array>
#include <bit>

#include "text/byte_masks.h"

namespace splitmr {

struct PortableVectors {
  // The bytes that equal `c`, but for the `ignored` bits.
  static std::uint64_t find(const char* bytes, char c, signed char ignored = 0) {
    const Bytes16 wanted = repeated(c) | ignored;
    return mask64(bytes, [&](Bytes16 b) { return (b | ignored) == wanted; });
  }

  // Space, tab, LF, CR and form feed.
  static std::uint64_t whitespace(const char* bytes) {
    return mask64(bytes, [](Bytes16 b) {
      return (b == ' ') | (b == '\n') | (b == '\t') | ((b | 1) == '\r');  // \f is \r less one
    });
  }

  // These two write `base` plus the position of each set bit, and return the end of that list. They
  // may write up to 64 numbers whatever the mask, since a branch on it could not be predicted.

  // For masks with many bits: a table turns each 8 bits into positions.
  static std::uint32_t* list_bits(std::uint64_t mask, std::uint32_t base, std::uint32_t* out) {
    using Positions = std::uint32_t __attribute__((vector_size(32)));
    struct BitPositions {
      alignas(Positions) std::array<std::array<std::uint32_t, 8>, 256> positions{};
      std::array<std::uint8_t, 256> count{};
    };
    static constexpr BitPositions table = [] {
      BitPositions made;
      for (unsigned byte = 0; byte < 256; ++byte) {
        for (unsigned bit = 0; bit < 8; ++bit) {
          if ((byte >> bit & 1) != 0) made.positions[byte][made.count[byte]++] = bit;
        }
      }
      return made;
    }();
    Positions offset = Positions{} + base;
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i, mask >>= 8, offset += 8) {
      Positions positions;
      std::memcpy(&positions, &table.positions[mask & 0xFF], sizeof positions);
      positions += offset;
      std::memcpy(out, &positions, sizeof positions);
      out += table.count[mask & 0xFF];
    }
    return out;
  }

  // For masks with few.
  static std::uint16_t* list_bits(std::uint64_t mask, std::uint32_t base, std::uint16_t* out) {
    std::uint16_t* const end = out + std::popcount(mask);
    do {
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i, mask &= mask - 1)
        *out++ = base + std::countr_zero(mask | std::uint64_t{1} << 63);
    } while (mask != 0);
    return end;
  }
};

enum class InstructionSet { portable, avx2, avx512 };

#if defined(__x86_64__)
#define SPLITMR_AVX2 gnu::target("avx2,bmi,bmi2,popcnt")
#define SPLITMR_AVX512 gnu::target("avx512bw,avx512vbmi2,bmi,bmi2,popcnt")

// The five whitespace bytes differ in their low four bits, so one shuffle can look them up.
inline constexpr std::array<char, 64> whitespace_by_low_bits = [] {
  std::array<char, 64> table{};
  for (std::size_t lane = 0; lane < table.size(); lane += 16) {
    for (const char c : {' ', '\t', '\n', '\f', '\r'}) table[lane + c % 16] = c;
  }
  return table;
}();

struct Avx2Vectors : PortableVectors {
  [[SPLITMR_AVX2]] static std::uint64_t find(const char* bytes, char c, signed char ignored = 0) {
    const auto wanted = static_cast<signed char>(c | ignored);
    return bits((load32(bytes) | ignored) == wanted) |
           bits((load32(bytes + 32) | ignored) == wanted) << 32;
  }

  [[SPLITMR_AVX2]] static std::uint64_t whitespace(const char* bytes) {
    const auto table = reinterpret_cast<__m256i>(load32(whitespace_by_low_bits.data()));
    std::uint64_t mask = 0;
#pragma GCC unroll 2
    for (int half = 0; half < 64; half += 32) {
      const Bytes32 text = load32(bytes + half);
      const __m256i found = _mm256_shuffle_epi8(table, reinterpret_cast<__m256i>(text));
      mask |= bits(text == reinterpret_cast<Bytes32>(found)) << half;
    }
    return mask;
  }
};

struct Avx512Vectors {
  [[SPLITMR_AVX512]] static std::uint64_t find(const char* bytes, char c, signed char ignored = 0) {
    const __m512i mask = _mm512_set1_epi8(ignored);
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes) | mask, _mm512_set1_epi8(c) | mask);
  }

  [[SPLITMR_AVX512]] static std::uint64_t whitespace(const char* bytes) {
    const __m512i text = _mm512_loadu_si512(bytes);
    const __m512i table = _mm512_loadu_si512(whitespace_by_low_bits.data());
    return _mm512_cmpeq_epi8_mask(_mm512_shuffle_epi8(table, text), text);
  }

  template <class Number>
  [[SPLITMR_AVX512]] static Number* list_bits(std::uint64_t mask, std::uint32_t base, Number* out) {
    static constexpr std::array<char, 64> numbers = [] {
      std::array<char, 64> made{};
      for (char i = 0; i < 64; ++i) made[i] = i;
      return made;
    }();
    const __m512i positions = _mm512_maskz_compress_epi8(mask, _mm512_loadu_si512(numbers.data()));
    const int count = std::popcount(mask);
    store_widened(_mm512_maskz_extracti64x4_epi64(0xFF, positions, 0), base, out);
    if (count > 32)
      store_widened(_mm512_maskz_extracti64x4_epi64(0xFF, positions, 1), base, out + 32);
    return out + count;
  }

 private:
  [[SPLITMR_AVX512]] static void store_widened(const __m256i& bytes, std::uint32_t base,
                                               std::uint16_t* out) {
    const __m512i bases = _mm512_set1_epi16(static_cast<std::int16_t>(base));
    _mm512_storeu_si512(out, _mm512_add_epi16(bases, _mm512_cvtepu8_epi16(bytes)));
  }
  [[SPLITMR_AVX512]] static void store_widened(const __m256i& bytes, std::uint32_t base,
                                               std::uint32_t* out) {
    const __m512i bases = _mm512_set1_epi32(static_cast<int>(base));
    const __m128i low = _mm256_castsi256_si128(bytes);
    const __m128i high = _mm256_extracti128_si256(bytes, 1);
    _mm512_storeu_si512(out, _mm512_add_epi32(bases, _mm512_maskz_cvtepu8_epi32(0xFFFF, low)));
    _mm512_storeu_si512(out + 16,
                        _mm512_add_epi32(bases, _mm512_maskz_cvtepu8_epi32(0xFFFF, high)));
  }
};

inline InstructionSet best_instruction_set() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
    return InstructionSet::portable;
  return __builtin_cpu_supports("avx512vbmi2") ? InstructionSet::avx512 : InstructionSet::avx2;
}

template <class Scanner>
[[SPLITMR_AVX2, gnu::flatten]] auto with_avx2(const Scanner& scanner) {
  return scanner(Avx2Vectors());
}
template <class Scanner>
[[SPLITMR_AVX512, gnu::flatten]] auto with_avx512(const Scanner& scanner) {
  return scanner(Avx512Vectors());
}
#else
inline InstructionSet best_instruction_set() { return InstructionSet::portable; }
#endif

// Tests lower this, to try each set that the machine has.
inline InstructionSet instruction_set = best_instruction_set();

template <class Scanner>
[[gnu::flatten, gnu::noinline]] auto with_portable(const Scanner& scanner) {
  return scanner(PortableVectors());
}

template <class Scanner>
auto with_vectors(const Scanner& scanner) {
#if defined(__x86_64__)
  if (instruction_set == InstructionSet::avx512) return with_avx512(scanner);
  if (instruction_set == InstructionSet::avx2) return with_avx2(scanner);
#endif
  return with_portable(scanner);
}

}  // namespace splitmr
