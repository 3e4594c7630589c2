#include <cmath>
#include <complex>

#include "compile/compile.hpp"
#include "cutwater/error.hpp"
#include "cutwater/module.hpp"
#include "cutwater/pointer_table.hpp"
#include "runtime/internals.hpp"
#include "runtime/launch/target.hpp"
#include "support/each_device.hpp"
#include "support/errors.hpp"
#include "support/new_process.hpp"

namespace cutwater {
namespace {

constexpr const char* source = R"(
  struct Point { float x, y, z; };
  enum class Mode : unsigned char { off, on };
  extern "C" {
  __global__ void fill(float* out, float value, int n) { if (threadIdx.x < n) out[threadIdx.x] = value; }
  __global__ void numbers(double* out, float f, char c, unsigned long long u, bool b, short s, Mode mode) {
    out[0] = f; out[1] = c; out[2] = u; out[3] = b; out[4] = s; out[5] = mode == Mode::on;
  }
  __global__ void any(void* memory, bool* is_null) { *is_null = memory == nullptr; }
  __global__ void vectors(float4* v) { v->w = 4; }
  __global__ void points(Point* p) { p->z = 3; }
  __global__ void by_value(float* out, char pad, Point p) { *out = p.z; }
  })";

struct Point {
  float x, y, z;
};

const LaunchOptions once{.threads = 1};

class Arguments : public testing::EachDevice {
 protected:
  static Kernel kernel(std::string_view name) { return compile(source).kernel(name); }

  /// The kernel with only what its image says of it.
  static Kernel bare_kernel(std::string_view name, const compiler::Target& target) {
    return load(compiler::compile_source({"k.cu", source}, {}, target).bytes).kernel(name);
  }

  static Argument::View view_of(const Argument& argument) {
    return std::get<Argument::View>(argument.value());
  }
};

TEST_P(Arguments, NumbersTakeTheirParametersTypes) {
  const auto out = Buffer<double>::zeros(6);
  kernel("numbers")(once, out, 3.14, 65L, std::uint64_t{1} << 63, 1, -2.0, 1);
  EXPECT_EQ(out.to_vector(), (std::vector<double>{3.14F, 65, 0x1p63, 1, -2, 1}));
  kernel("numbers")(once, out, 2, true, 7, false, std::size_t{32767}, 0);
  EXPECT_EQ(out.to_vector(), (std::vector<double>{2, 1, 7, 0, 32767, 0}));
}

TEST_P(Arguments, NumberThatDoesNotFitIsRefusedAndNothingRuns) {
  const Kernel fill = kernel("fill");
  const Kernel numbers = kernel("numbers");
  const auto out = Buffer<float>::zeros(1);
  const auto wide = Buffer<double>::zeros(6);
  const std::uint64_t launches = stats().launches;
  EXPECT_ERROR(fill(once, out, 1, 1LL << 31), ArgumentError,
               "fill(float* out, float value, int n): `n` wants an int32", "2147483648");
  EXPECT_ERROR(fill(once, out, 1, 2.5), ArgumentError, "`n`", "2.5", "whole number");
  EXPECT_ERROR(fill(once, out, 1, NAN), ArgumentError, "`n`", "nan");
  EXPECT_ERROR(fill(once, out, 1e39, 1), ArgumentError, "`value` wants a float32", "does not fit");
  EXPECT_ERROR(numbers(once, wide, 0, 0, -1, 0, 0, 0), ArgumentError, "`u` wants a uint64", "-1");
  EXPECT_ERROR(numbers(once, wide, 0, 0, 0, 2, 0, 0), ArgumentError, "`b` wants a bool");
  EXPECT_ERROR(numbers(once, wide, 0, 0, 0, 0, 0, 256), ArgumentError, "`mode` wants a uint8");
  EXPECT_EQ(stats().launches, launches);
  EXPECT_EQ(out.to_vector(), std::vector{0.0F});
  fill(once, out, -INFINITY, 1);
  EXPECT_EQ(out.to_vector(), std::vector{-INFINITY});
  EXPECT_EQ(stats().launches, launches + 1);
}

TEST_P(Arguments, WrongCountOrKindIsRefused) {
  const Kernel fill = kernel("fill");
  const auto out = Buffer<float>::zeros(1);
  const Argument host(Argument::Foreign{"a host array"});
  EXPECT_ERROR(fill(once, out, 1), ArgumentError, "fill(", "wants 3 arguments, got 2", "`n`");
  EXPECT_ERROR(fill(once, out, 1, 1, 1), ArgumentError, "wants 3 arguments, got 4");
  EXPECT_ERROR(fill(once, 0, 1, 1), ArgumentError, "`out` wants a float32 array", "the number 0");
  EXPECT_ERROR(fill(once, out, out, 1), ArgumentError, "`value` wants a float32 number", "device memory");
  EXPECT_ERROR(fill(once, out, 1, nullptr), ArgumentError, "`n`", "a null pointer");
  EXPECT_ERROR(fill(once, host, 1, 1), ArgumentError, "`out`", "a host array", "asarray");
}

TEST_P(Arguments, WrongElementTypeOrLayoutIsRefused) {
  const Kernel fill = kernel("fill");
  const auto doubles = Buffer<double>::zeros(1000);
  const std::int64_t length[] = {1000};
  Argument::View array = view_of(doubles);
  array.shape = length;
  EXPECT_EQ(
      testing::message_of<ArgumentError>([&] { fill(once, Argument(array), 1, 1); }),
      "fill(float* out, float value, int n): `out` wants float32, got a float64 array of shape (1000,). "
      "Convert it with astype(float32), or declare the parameter as double*.");

  const auto floats = Buffer<float>::zeros(4);
  const std::int64_t shape[] = {2, 2};
  const std::int64_t strides[] = {1, 2};
  Argument::View transposed = view_of(floats);
  transposed.shape = shape;
  transposed.strides = strides;
  transposed.dense = false;
  EXPECT_ERROR(fill(once, Argument(transposed), 1, 1), ArgumentError, "`out`", "row-major", "strides (1, 2)",
               "ascontiguousarray");
  EXPECT_ERROR(fill(once, Buffer<Point>::zeros(4), 1, 1), ArgumentError, "wants float32", "12-byte records");
}

TEST_P(Arguments, VoidPointerTakesAnyMemoryOrNone) {
  const Kernel any = kernel("any");
  const auto is_null = Buffer<bool>::zeros(4);
  any(once, Buffer<Point>::zeros(1), is_null.slice(0, 1));
  any(once, Buffer<short>::zeros(3).slice(1, 1), is_null.slice(1, 1));
  any(once, nullptr, is_null.slice(2, 1));
  any(once, Buffer<float>(), is_null.slice(3, 1));
  EXPECT_EQ(is_null.to_vector(), (std::vector{false, false, true, true}));
}

TEST_P(Arguments, VectorPointerTakesWholeAlignedVectors) {
  const Kernel vectors = kernel("vectors");
  const auto floats = Buffer<float>::zeros(8);
  EXPECT_ERROR(vectors(once, floats.slice(1, 4)), ArgumentError, "`v`", "aligned to 16 bytes",
               "4 bytes past");
  EXPECT_ERROR(vectors(once, floats.slice(0, 3)), ArgumentError, "whole elements of 16 bytes", "12 bytes");
  EXPECT_ERROR(vectors(once, Buffer<int>::zeros(4)), ArgumentError, "wants float32", "int32");
  vectors(once, floats.slice(4, 4));
  EXPECT_EQ(floats.to_vector(), (std::vector<float>{0, 0, 0, 0, 0, 0, 0, 4}));
}

TEST_P(Arguments, StructPointerTakesRecordsOrBytes) {
  struct Pair {
    float x, y;
  };
  const Kernel points = kernel("points");
  const auto records = Buffer<Point>::zeros(2);
  points(once, records);
  points(once, Buffer<std::uint8_t>(records.slice(1, 1).memory()));
  EXPECT_EQ(Buffer<float>(records.memory()).to_vector(), (std::vector<float>{0, 0, 3, 0, 0, 3}));
  EXPECT_ERROR(points(once, Buffer<Pair>::zeros(3)), ArgumentError, "records of 12 bytes", "8-byte records");
  EXPECT_ERROR(points(once, Buffer<float>::zeros(3)), ArgumentError, "records of 12 bytes", "float32");
  EXPECT_ERROR(points(once, Memory::allocate(13)), ArgumentError, "whole elements of 12 bytes");
}

TEST_P(Arguments, UncheckedPassesBitsOfTheRightSize) {
  const auto out = Buffer<float>::zeros(1);
  kernel("by_value")(once, out, 0, unchecked(Point{1, 2, 3}));
  EXPECT_EQ(out.to_vector(), std::vector{3.0F});
  EXPECT_ERROR(kernel("by_value")(once, out, 0, 1.0), ArgumentError, "`p` wants a struct of 12 bytes",
               "members");
  EXPECT_ERROR(kernel("by_value")(once, out, 0, unchecked(1.0)), ArgumentError, "8 unchecked bytes",
               "exactly 12");

  const auto bits = Buffer<std::uint32_t>::zeros(1);
  kernel("fill")(once, unchecked(bits), unchecked(0x3f800001), 1);
  EXPECT_EQ(bits.to_vector(), std::vector{0x3f800001U});
}

TEST_P(Arguments, StructIsCheckedAgainstSizeAndLayout) {
  struct Nested {
    std::array<float, 2> xy;
    float z;
  };
  struct Mixed {
    float x;
    int y;
    float z;
  };
  const auto out = Buffer<float>::zeros(1);
  const Kernel by_value = kernel("by_value");
  by_value(once, out, 0, Point{1, 2, 3});
  EXPECT_EQ(out.to_vector(), std::vector{3.0F});
  by_value(once, out, 0, Nested{{1, 2}, 4});
  EXPECT_EQ(out.to_vector(), std::vector{4.0F});
  by_value(once, out, 0, members({{"z", 5}, {"x", 0}, {"y", 0}}));
  EXPECT_EQ(out.to_vector(), std::vector{5.0F});
  EXPECT_ERROR(by_value(once, out, 0, Mixed{}), ArgumentError, "`y` is float32", "int32");
  EXPECT_ERROR(by_value(once, out, 0, std::array<float, 4>{}), ArgumentError, "12 bytes", "16");
}

TEST_P(Arguments, EnumsComplexNumbersTablesAndViewsPassInOrderOrByName) {
  enum class Mode : unsigned char { off, on };
  const Kernel all = compile(R"(
    enum Mode : unsigned char { off, on };
    __global__ void all(cutwater::View<float, 1> out, Mode mode, float2 z, const float* const* rows) {
      out(0) = mode + z.y + rows[1][0] + out.size();
    })")
                         .kernel("all");
  const auto out = Buffer<float>::zeros(1000);
  const auto row = Buffer<float>::zeros(1);
  const PointerTable table{nullptr, row};
  row.fill(100);
  all({.grid = 1, .block = 1}, out, Mode::on, std::complex<float>(0, 10), table);
  EXPECT_EQ(out.to_vector()[0], 1111);
  const std::complex<float> z(0, 20);
  const Argument first[] = {out};
  const Named rest[] = {{"rows", table}, {"z", z}, {"mode", Mode::off}};
  all.launch({.grid = 1, .block = 1, .reads = {row}}, first, rest);
  EXPECT_EQ(out.to_vector()[0], 1120);
}

TEST_P(Arguments, PtxChecksSizesAndKinds) {
  const Kernel fill = bare_kernel("fill", {});
  const auto out = Buffer<float>::zeros(1);
  fill(once, out, 2, std::size_t{1});
  EXPECT_EQ(out.to_vector(), std::vector{2.0F});
  EXPECT_ERROR(fill(once, out, 2, 1LL << 32), ArgumentError, "fill(.u64, .f32, .u32): parameter 3",
               "32 bits");
  EXPECT_ERROR(fill(once, out, 2, out), ArgumentError, "parameter 3");
  EXPECT_ERROR(fill(once, 1.5, 2, 1), ArgumentError, "parameter 1", "1.5");
}

TEST_P(Arguments, UntypedWordTakesARealNumberOnlyWithItsType) {
  const compiler::Target target = target_of(detail::Internals::state(Device::current()));
  const Kernel fill = target.cubin ? bare_kernel("fill", target)
                                   : load(R"(
    .version 7.0
    .target sm_70
    .address_size 64
    .visible .entry fill(.param .b64 out, .param .b32 value, .param .b32 n) {
      .reg .b64 %address;
      .reg .b32 %bits;
      ld.param.b64 %address, [out];
      ld.param.b32 %bits, [value];
      st.b32 [%address], %bits;
      ret;
    })")
                                         .kernel("fill");
  const auto out = Buffer<float>::zeros(1);
  EXPECT_ERROR(fill(once, out, Scalar(1.5), 1), ArgumentError, "4 bytes", "float32");
  EXPECT_ERROR(fill(once, out, 1.5, 1), ArgumentError, "the float64 number 1.5");
  fill(once, out, 1.5F, 1);
  EXPECT_EQ(out.to_vector(), std::vector{1.5F});
}

TEST_P(Arguments, OverAlignedStructArrivesOrItsPtxIsRefused) {
  struct alignas(64) Wide {
    int value;
  };
  const char* text =
      "struct alignas(64) Wide { int value; }; __global__ void k(int* out, Wide w) { *out = w.value; }";
  const auto out = Buffer<int>::zeros(1);
  compile(text).kernel("k")(once, out, unchecked(Wide{7}));
  EXPECT_EQ(out.to_vector(), std::vector{7});
  if (Device::current().kind() == DeviceKind::cpu) return;
  EXPECT_ERROR(load(compiler::compile_source({"k.cu", text}, {}, {}).bytes).kernel("k"), LoadError,
               "Load a cubin");
}

ON_EACH_DEVICE(Arguments);

TEST(TwoDevices, MemoryOrAStreamOfTheOtherIsRefused) {
  testing::in_new_process([] {
    Settings two = settings();
    two.cpu_devices = 2;
    configure(two);
    const Stream here(devices().front());
    const Stream there(devices().back());
    const Kernel fill = compile(source, {}, here.device()).kernel("fill");
    EXPECT_ERROR(fill(once, Buffer<float>::zeros(1, there), 1, 1), ArgumentError,
                 "`out` wants memory on " + here.device().name(), "on cpu:1");
    EXPECT_ERROR(fill({.threads = 1, .stream = there}, Buffer<float>::zeros(1, here), 1, 1), ArgumentError,
                 "`stream`", "cpu:1");
  });
}

}  // namespace
}  // namespace cutwater
