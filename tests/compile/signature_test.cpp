#include "compile/fixture.hpp"
#include "compile/signature/declarations.hpp"
#include "compile/signature/spelling.hpp"

namespace cutwater::compiler {
namespace {

using Strings = std::vector<std::string>;
using Kind = Parameter::Kind;
using Signatures = EmptyCache;

TEST_F(Signatures, ExternCKernelsHaveTypesAndNamesAfterOneCompile) {
  const char* source = R"(
    extern "C" __global__ void fill(float* __restrict__ out, const float value, int n) {}
    extern "C" {
    __global__ void __launch_bounds__(128, 2) copy(const double* from, double* const to, size_t /*n*/) {}
    }
    namespace ns::inner { extern "C" __global__ void none(void) {} })";
  for (const Target& target : {cpu, hopper}) {
    const Image image = build(source, target);
    EXPECT_EQ(signatures(image), (Strings{"copy(const double* from, double* to, unsigned long)",
                                          "fill(float* out, float value, int n)", "none()"}));
    for (const Variable& variable : image.variables)
      EXPECT_FALSE(testing::mentions(variable.name, {"__cutwater"}));
    EXPECT_EQ(new_compiles(), 1);
  }
}

TEST_F(Signatures, StructsEnumsAndVectorsAreMeasured) {
  const char* source = R"(
    struct Unknown;
    struct alignas(16) Point { float x, y, z; };
    enum class Mode : short { fast };
    enum Colour : unsigned char { red };
    extern "C" __global__ void k(char c, const Point* points, Point point, Mode mode, Colour* colours, float4* four,
                                 float3* three, Unknown* unknown, int (*rows)[5], const float** table) {})";
  for (const Target& target : {cpu, hopper}) {
    const std::vector<Parameter> p = build(source, target).kernels.at(0).parameters;
    ASSERT_EQ(p.size(), 10);
    const auto pointee = [](const Parameter& pointer) {
      return std::tuple(pointer.dtype, pointer.pointee_bytes, pointer.pointee_alignment,
                        pointer.pointee_is_const);
    };
    EXPECT_EQ(pointee(p[1]), std::tuple(std::nullopt, 16U, 16U, true));
    EXPECT_EQ(std::tuple(p[2].kind, p[2].offset, p[2].bytes), std::tuple(Kind::record, 16U, 16U));
    EXPECT_EQ(std::tuple(p[3].kind, p[3].dtype), std::tuple(Kind::number, DType::int16));
    EXPECT_EQ(pointee(p[4]), std::tuple(DType::uint8, 1U, 1U, false));
    EXPECT_EQ(pointee(p[5]), std::tuple(DType::float32, 16U, 16U, false));
    EXPECT_EQ(pointee(p[6]), std::tuple(DType::float32, 12U, 4U, false));
    EXPECT_EQ(pointee(p[7]), std::tuple(std::nullopt, 0U, 1U, false));
    EXPECT_EQ(pointee(p[8]), std::tuple(DType::int32, 20U, 4U, false));
    EXPECT_EQ(pointee(p[9]), std::tuple(DType::uint64, 8U, 8U, false));
    EXPECT_EQ(p[8].name, "rows");
    EXPECT_EQ(p[9].type, "const float**");
  }
}

TEST_F(Signatures, TemplateInstanceResolvesDependentTypes) {
  const Image image = build(R"(
    template <class T> struct Wider { using type = double; };
    namespace ns { template <class T, int N> __global__ void scale(T* data, typename Wider<T>::type by) {} })",
                            hopper, {"ns::scale<float,2+2>"});
  EXPECT_EQ(signatures(image), Strings{"ns::scale<float, 4>(float* data, double by)"});
  EXPECT_EQ(image.kernels.at(0).aliases, Strings{"ns::scale<float,2+2>"});
  EXPECT_EQ(new_compiles(), 1);
}

TEST_F(Signatures, KernelsHiddenByMacrosAndConditionsCostOneMoreCompileInAll) {
  const char* source = R"(
    #define DEFINE(name, T) extern "C" __global__ void name(const T* in, T* out) {}
    DEFINE(copy_f32, float)
    DEFINE(copy_u8, unsigned char)
    #if 0
    extern "C" __global__ void absent(int* p) {}
    #else
    extern "C" __global__ void present(short* p) {}
    #endif)";
  const Strings expected{"copy_f32(const float*, float*)", "copy_u8(const unsigned char*, unsigned char*)",
                         "present(short* p)"};
  EXPECT_EQ(signatures(build(source)), expected);
  EXPECT_EQ(new_compiles(), 2);
  EXPECT_EQ(signatures(build(source)), expected);
  EXPECT_EQ(new_compiles(), 0);
}

TEST_F(Signatures, WrongGuessAtANameDoesNoHarmAndIsRemembered) {
  const char* source = R"(
    #define NAME(x) kernel_##x
    #define HIDE(name) namespace hidden { extern "C" __global__ void name(int* p) {} }
    extern "C" __global__ void NAME(a)(float* p) {}
    HIDE(unreachable)
    #define wrong right
    extern "C" __global__ void wrong(double* p) {}
    #undef wrong)";
  const Strings expected{"kernel_a(float*)", "right(double*)", "unreachable(.u64)"};
  EXPECT_EQ(signatures(build(source)), expected);
  new_compiles();
  EXPECT_EQ(signatures(build(source)), expected);
  EXPECT_EQ(new_compiles(), 0);
}

TEST_F(Signatures, OverloadsAreMeasuredApart) {
  const Image image = build(R"(
    namespace { struct Pair { int a, b; }; }
    __global__ void k(Pair* data) {}
    __global__ void k(float* data, int n) {})");
  ASSERT_EQ(image.kernels.size(), 2);
  for (const Signature& kernel : image.kernels) {
    EXPECT_EQ(kernel.name, "k");
    EXPECT_EQ(kernel.parameters.at(0).pointee_bytes, kernel.parameters.size() == 1 ? 8 : 4);
  }
}

TEST_F(Signatures, KernelMayShareItsNameWithABuiltInFunction) {
  const Image image = build(R"(
    extern "C" __global__ void any(bool* p) {}
    __global__ void max(float* p) {}
    template <class T> __global__ void exp(T* p) {})",
                            cpu, {"exp<double>"});
  EXPECT_EQ(signatures(image), (Strings{"any(bool* p)", "exp<double>(double* p)", "max(float* p)"}));
  EXPECT_EQ(new_compiles(), 1);
}

TEST_F(Signatures, NoOptionCostsAKernelItsTypes) {
  for (const char* option : {"-std=c++03", "--std=c++11", "-std=c++20", "-default-device", "-G",
                             "--use_fast_math", "-restrict", "-rdc=true"}) {
    for (const Target& target : {cpu, hopper}) {
      const Source source{"k.cu", "extern \"C\" __global__ void k(const int* p) {}", {}, {option}};
      EXPECT_EQ(signatures(compile_source(source, {}, target)), Strings{"k(const int* p)"}) << option;
    }
  }
}

TEST_F(Signatures, UsersMacrosDoNotReachTheProbe) {
  EXPECT_EQ(signatures(build("#define T 1\n#define N 2\n#define value 3\n#define type 4\n"
                             "extern \"C\" __global__ void k(int* p) {} // ends with \\")),
            Strings{"k(int* p)"});
  EXPECT_EQ(new_compiles(), 1);
}

TEST_F(Signatures, HundredsOfParametersKeepTheirTypes) {
  std::string list = "char last";
  for (int i = 0; i < 300; ++i) list.insert(0, "const float* p" + std::to_string(i) + ", ");
  const Signature kernel = build("extern \"C\" __global__ void k(" + list + ") {}").kernels.at(0);
  EXPECT_EQ(describe(kernel), "k(" + list + ")");
}

TEST(Declarations, IgnoreCommentsAndLiteralsAndFindOnlyRealNames) {
  const auto found = find_declarations(R"cu(
    // __global__ void a(int x) {}
    /* __global__ void b(int x) {} */
    const char* text = "__global__ void c(int x) {}", *raw = R"x(" __global__ void d(int x) {})x";
    int big = 1'000; char brace = '{';
    __global__ void declared_only(int x);
    namespace one { struct S { int f() { return 1; } };
    __global__ void real(unsigned long, const S, ns::T, Pair<int, float> pair, int n = max(1, 2), float v[]) {}
    })cu");
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].name, "one::real");
  EXPECT_EQ(found[0].parameter_names, (Strings{"", "", "", "pair", "n", "v"}));
  EXPECT_TRUE(found[0].is_certain);
}

TEST(Spelling, OnlyANameMayReachTheSource) {
  for (const char* name : {"k", "::ns::k<unsigned int, -4>", "k<Pair<int, const float*>, (1 + 2)>"}) {
    EXPECT_TRUE(is_kernel_name(name)) << name;
  }
  for (const char* name :
       {"", "<int>", "k<int", "k<int>\n#error", "k<int>; int x<1>", "k<\"a\">", "k</*>", "k<1)>, (k<1>"}) {
    EXPECT_FALSE(is_kernel_name(name)) << name;
  }
}

}  // namespace
}  // namespace cutwater::compiler
