// The Sources that stack on a file: decompressors and text decoders. And compressors.
#include <gtest/gtest.h>
#include <splitmr/codec.h>
#include <splitmr/detail/compress.h>
#include <splitmr/error.h>
#include <splitmr/listing.h>

#include <random>

#include "codecs/coder.h"
#include "codecs/encoding.h"
#include "scratch.h"

namespace splitmr {
namespace {

using namespace std::string_literals;

constexpr std::uint64_t ample = 64 << 20;

// Gives its bytes a few at a time, as a pipe may.
class Trickle : public Source {
 public:
  Trickle(std::string bytes, std::size_t most) : bytes_(std::move(bytes)), most_(most) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t count = bytes_.copy(into.data(), std::min(into.size(), most_), offset_);
    offset_ += count;
    return count;
  }
  std::uint64_t owned() const override { return 42; }

 private:
  std::string bytes_;
  std::size_t most_;
  std::size_t offset_ = 0;
};

std::unique_ptr<Source> trickle(const std::string& bytes, std::size_t most = 1 << 20) {
  return std::make_unique<Trickle>(bytes, most);
}

std::string read_all(const std::unique_ptr<Source>& source, std::size_t buffer_size = 100'000) {
  std::string text;
  std::string buffer(buffer_size, '\0');
  while (const std::size_t count = source->read(buffer)) text.append(buffer, 0, count);
  EXPECT_EQ(source->read(buffer), 0U);
  return text;
}

template <class Call>
testing::AssertionResult fails_with(std::string_view words, Call call) {
  try {
    call();
  } catch (const Error& error) {
    const bool found = std::string_view(error.what()).find(words) != std::string_view::npos;
    return testing::AssertionResult(found) << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

std::string random_text(std::mt19937& random, std::size_t size) {
  std::string text(size, '\0');
  for (char& c : text) c = "abcdef \n"[random() % 8];
  return text;
}

std::string pack(Codec codec, std::string_view text, std::size_t piece = 1 << 30) {
  std::string packed;
  for (Member member; true; member = member_after(codec, member)) {
    member.text = text.substr(0, piece);
    text.remove_prefix(member.text.size());
    member.is_last = text.empty();
    packed += compress(codec, member);
    if (member.is_last) break;
  }
  return packed;
}

std::string unpack(Codec codec, const std::string& packed, std::uint64_t memory = ample) {
  return read_all(decompress(codec, trickle(packed), "in/log", memory));
}

TEST(Suffix, ChoosesTheCodecInAnyCase) {
  EXPECT_EQ(codec_of("a.txt.GZ"), Codec::gzip);
  EXPECT_EQ(codec_of("a.Bz2"), Codec::bzip2);
  for (const char* plain : {"", "gz", "a.gz.txt", "a.gz/b", "a.tgz", "a.gzip", "a.z"}) {
    EXPECT_EQ(codec_of(plain), Codec::none) << plain;
    EXPECT_NO_THROW(refuse_unsupported_codec({.path = plain}));
  }
}

TEST(Suffix, OfAnotherPackedFormatIsRefusedByName) {
  for (const char* path : {"a.lzo", "a.BR", "a.Rar", "a.7z", "a.Z"}) {
    EXPECT_TRUE(fails_with(path, [&] { refuse_unsupported_codec({.path = path}); }));
  }
}

class EveryCodec : public testing::TestWithParam<Codec> {};

INSTANTIATE_TEST_SUITE_P(, EveryCodec,
                         testing::Values(Codec::gzip, Codec::deflate, Codec::bzip2, Codec::zstd,
                                         Codec::xz),
                         [](const auto& test) { return std::string(codec_name(test.param)); });

TEST_P(EveryCodec, ReadsItsMembersBackAsOneTextAtAnyBufferSize) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::string text;
    std::string packed;
    for (int member = 0; member < round % 5; ++member) {
      const std::string more = random_text(random, random() % 3 * (random() % 2000));
      text += more;
      packed += pack(GetParam(), more);
    }
    const auto source = decompress(GetParam(), trickle(packed, 1 << random() % 12), "in", ample);
    ASSERT_EQ(read_all(source, 1 << random() % 12), text) << "round " << round;
  }
}

TEST_P(EveryCodec, PacksARowOfMembersAsOneText) {
  std::mt19937 random(2);
  const std::string text = random_text(random, 400'000);
  for (const std::size_t piece : {7777, 128 << 10, 400'000})
    EXPECT_TRUE(unpack(GetParam(), pack(GetParam(), text, piece)) == text) << piece;
}

TEST_P(EveryCodec, FailsByNameWhereverAMemberIsCutOff) {
  const std::string member = pack(GetParam(), "one\ntwo\nthree\n");
  for (std::size_t size = 1; size < member.size(); ++size) {
    for (const std::string& before : {""s, member}) {
      const std::string cut = before + member.substr(0, size);
      ASSERT_TRUE(fails_with("in/log: it ends", [&] { unpack(GetParam(), cut); })) << size;
    }
  }
}

TEST_P(EveryCodec, AFlippedBitFailsOrLeavesTheTextAlone) {
  const std::string text = "one\ntwo\nthree\n";
  const std::string packed = pack(GetParam(), text);
  for (std::size_t bit = 0; bit < packed.size() * 8; ++bit) {
    std::string damaged = packed;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    std::string result;
    ASSERT_TRUE(fails_with("in/log", [&] { result = unpack(GetParam(), damaged); }) ||
                result == text)
        << bit;
  }
}

TEST_P(EveryCodec, TellsPlainTextFromTrailingJunk) {
  const std::string junk = "this is plain text\n";
  const std::string name = "a" + std::string(codec_suffix(GetParam()));
  EXPECT_TRUE(fails_with("off its name",
                         [&] { read_all(decompress(GetParam(), trickle(junk), name, ample)); }));
  EXPECT_TRUE(fails_with("--binary", [&] { unpack(GetParam(), junk); }));
  const std::string packed = pack(GetParam(), "text") + junk;
  EXPECT_TRUE(fails_with("valid copy", [&] { unpack(GetParam(), packed); }));
}

TEST_P(EveryCodec, TakesZerosAfterTheLastMember) {
  const std::string member = pack(GetParam(), "text");
  const std::string zeros(200'000, '\0');
  EXPECT_EQ(unpack(GetParam(), member + zeros), "text");
  EXPECT_THROW(unpack(GetParam(), member + zeros + "x"), Error);
  EXPECT_THROW(unpack(GetParam(), zeros), Error);
  if (GetParam() == Codec::xz) return;  // Its format allows padding between members too.
  EXPECT_THROW(unpack(GetParam(), member + zeros + member), Error);
}

TEST(DecompressorMemory, IsWhatTheHeaderAsksFor) {
  // "text\n" through `xz -9` and `zstd --long=27`; then the same behind a frame as pzstd adds.
  const std::string xz =
      "\xFD\x37\x7A\x58\x5A\x00\x00\x04\xE6\xD6\xB4\x46\x02\x00\x21\x01\x1C\x00\x00\x00\x10\xCF"
      "\x58\xCC\x01\x00\x04\x74\x65\x78\x74\x0A\x00\x00\x00\x00\x1D\x2B\xD2\x8A\xAF\x19\x4C\xCD"
      "\x00\x01\x1D\x05\xB8\x2D\x80\xAF\x1F\xB6\xF3\x7D\x01\x00\x00\x00\x00\x04\x59\x5A"s;
  const std::string zstd =
      "\x28\xB5\x2F\xFD\x04\x88\x29\x00\x00\x74\x65\x78\x74\x0A\x2C\x51\xA1\xBF"s;
  const std::string skippable = "\x50\x2A\x4D\x18\x04\0\0\0\x12\0\0\0"s;
  const Scratch scratch;
  for (const auto& [name, bytes, mebibytes] :
       {std::tuple{"a.xz", xz, 64U}, {"a.zst", zstd, 128U}, {"b.zst", skippable + zstd, 128U}}) {
    const Codec codec = codec_of(name);
    const File file = File::open(scratch.write(name, bytes));
    const std::uint64_t memory = decompressor_memory(codec, std::bind_front(&File::read_at, &file));
    EXPECT_LT(memory, (mebibytes + 2) << 20) << name;
    EXPECT_EQ(unpack(codec, bytes, memory), "text\n");
    const auto starved = decompress(codec, trickle(bytes), name, memory / 2);
    EXPECT_TRUE(fails_with("Raise --memory", [&] { read_all(starved); }));
  }
}

std::string decode(const std::string& bytes, const std::string& encoding = "") {
  std::string text = read_all(decode_text(trickle(bytes), encoding, "in/book"));
  EXPECT_TRUE(read_all(decode_text(trickle(bytes, 1), encoding, "in/book"), 1) == text);
  return text;
}

TEST(DecodeText, FollowsAByteOrderMarkBeforeTheNamedEncoding) {
  for (const char* encoding : {"", "latin1"}) {
    EXPECT_EQ(decode("\xFF\xFE\xE9\0\x3D\xD8\0\xDE\n\0"s, encoding), "é😀\n");
    EXPECT_EQ(decode("\xFE\xFF\0\xE9\xD8\x3D\xDE\0\0\n"s, encoding), "é😀\n");
    EXPECT_EQ(decode("\xFF\xFE\0\0\xE9\0\0\0"s, encoding), "é");
    EXPECT_EQ(decode("\0\0\xFE\xFF\0\0\0\xE9"s, encoding), "é");
    EXPECT_EQ(decode("\xFF\xFE", encoding), "");
    EXPECT_EQ(decode("\xEF\xBB\xBFé\xFF", encoding), "\xEF\xBB\xBFé\xFF");
  }
}

TEST(DecodeText, PassesOtherBytesThroughWithTheirOwner) {
  for (const std::string& bytes : {""s, "\xFF"s, "a\0b\0"s, "caf\xE9 au lait"s}) {
    EXPECT_EQ(decode(bytes), bytes);
  }
  EXPECT_EQ(decode_text(trickle("text"), "", "in")->owned(), 42U);
}

TEST(DecodeText, DecodesTheNamedEncoding) {
  EXPECT_EQ(decode("", "latin1"), "");
  EXPECT_EQ(decode("caf\xE9", "latin1"), "café");
  EXPECT_EQ(decode("a\x93\xFA\x96\x7B", "SHIFT_JIS"), "a日本");
  EXPECT_EQ(decode("\x1B$BF|K\\\x1B(Ba", "ISO-2022-JP"), "日本a");
  EXPECT_EQ(decode("\xE0", "CP1255"), "\u05D0");  // iconv holds it back until the end.
  EXPECT_NO_THROW(check_encoding("windows-1252"));
  EXPECT_THROW(check_encoding("klingon"), UsageError);
}

TEST(DecodeText, DecodesTextThatOutgrowsItsBuffers) {
  std::string text;
  for (int i = 0; i < 40'000; ++i) text += "\u0BB8\u0BCD\u0BB0\u0BC0";
  EXPECT_TRUE(decode(std::string(40'000, '\x82'), "TSCII") == text);
}

TEST(DecodeText, NamesTheFileAndOffsetOfBadInput) {
  const std::string lone_surrogate = "\xFF\xFE" + std::string(100'000, 'a') + "\0\xDC\n\0"s;
  EXPECT_TRUE(fails_with("in/book as UTF-16LE: the character at byte 100,002 is not valid",
                         [&] { decode(lone_surrogate); }));
  EXPECT_TRUE(fails_with("byte 4 is cut off", [&] { decode("\xFF\xFE\n\0\n"s); }));
  EXPECT_TRUE(fails_with("byte 3 is not valid", [&] { decode("caf\xE9 ", "UTF-8"); }));
}

}  // namespace
}  // namespace splitmr
