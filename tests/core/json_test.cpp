#include "core/formats/json.hpp"

#include <gtest/gtest.h>

namespace cutwater {
namespace {

TEST(Json, StringKeepsUtf8AndEscapesWhatItMust) {
  EXPECT_EQ(json_string("é€𝄞 \"\\\n"), R"("é€𝄞 \"\\\u000a")");
}

TEST(Json, BytesThatAreNotUtf8AreTakenAsLatin1) {
  EXPECT_EQ(json_string("caf\xe9 \x80"), "\"caf\\u00e9 \\u0080\"");
  EXPECT_EQ(json_string("\xe2\x82"), "\"\\u00e2\\u0082\"");             // Cut short.
  EXPECT_EQ(json_string("\xc0\xaf"), "\"\\u00c0\\u00af\"");             // Longer than it need be.
  EXPECT_EQ(json_string("\xed\xa0\x80"), "\"\\u00ed\\u00a0\\u0080\"");  // A surrogate.
}

}  // namespace
}  // namespace cutwater
