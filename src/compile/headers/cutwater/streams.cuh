#pragma once

// Stands in for the headers of the host's streams. Device code cannot use a stream, but headers such as
// Thrust's have templates that name them.

namespace std {
template <class _Char>
struct char_traits;
template <class _Char, class _Traits = char_traits<_Char>>
class basic_istream;
template <class _Char, class _Traits = char_traits<_Char>>
class basic_ostream;
typedef basic_istream<char> istream;
typedef basic_ostream<char> ostream;

struct ios_base {
  enum iostate { goodbit = 0, badbit = 1, eofbit = 2, failbit = 4 };
  enum fmtflags { dec = 2, fixed = 4, left = 32, scientific = 256, skipws = 4096 };
};
}  // namespace std
