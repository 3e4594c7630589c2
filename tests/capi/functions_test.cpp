// Each row of functions.def, on small arrays. The expected results are NumPy's.

#include <cmath>
#include <fstream>
#include <set>

#include "calls.hpp"

namespace cutwater::testing {
namespace {

struct Expected {
  const char* dtype;
  Lengths shape;
  Reals values;
};

struct Case {
  const char* function;
  Values arguments;
  std::vector<Expected> results;
  bool magnitudes = false;  ///< The signs of a factorization are free.
};

/// A distribution's parameters, and its mean and standard deviation.
struct Draw {
  const char* function;
  Values parameters;
  double mean;
  double deviation;
};

class CFunctions : public CCalls {
 protected:
  void SetUp() override {
    CCalls::SetUp();
    if (IsSkipped()) return;
    m = array({4, 1, 7, 2, 9, 3}, {2, 3});
    g = array({1, NAN, 3, 2, 5, NAN}, {2, 3});
    s = array({4, 1, 2, 3}, {2, 2});
    h = array({4, 1, 1, 3}, {2, 2});
    t = array({1, 2, 4, 8}, {4});
    v = array({3, 1, 2}, {3});
    w = array({1, 2}, {2});
    i = array({2, 0, 2}, {3}, "int64");
    mask = array({1, 0, 1}, {3}, "bool");
    z = call("view_as", {array({3, 1, 1, 0, 2, -2}, {6}), "complex128"});
  }

  void check(const std::vector<Case>& cases) {
    for (const Case& each : cases) {
      SCOPED_TRACE(each.function);
      call(each.function, each.arguments);
      const std::vector<cw_array> given = results;
      EXPECT_EQ(given.size(), each.results.size());
      for (std::size_t at = 0; at < std::min(given.size(), each.results.size()); ++at) {
        cw_array result = each.magnitudes ? call("abs", {given[at]}) : given[at];
        EXPECT_EQ(type_of(result), each.results[at].dtype);
        EXPECT_EQ(shape_of(result), each.results[at].shape);
        EXPECT_THAT(read(result), ::testing::Pointwise(::testing::DoubleNear(1e-4), each.results[at].values));
      }
    }
  }

  std::vector<Case> making() {
    return {
        {"zeros", {2, "int8"}, {{"int8", {2}, {0, 0}}}},
        {"ones", {ints({1, 2})}, {{"float64", {1, 2}, {1, 1}}}},
        {"full", {list({2}), 7}, {{"int64", {2}, {7, 7}}}},
        {"arange", {1, 8, 3}, {{"int64", {3}, {1, 4, 7}}}},
        {"linspace", {0, 1, 4, false}, {{"float64", {4}, {0, 0.25, 0.5, 0.75}}}},
        {"eye", {2, 3, 1}, {{"float64", {2, 3}, {0, 1, 0, 0, 0, 1}}}},
        {"tril", {m}, {{"float64", {2, 3}, {4, 0, 0, 2, 9, 0}}}},
        {"triu", {m, 1}, {{"float64", {2, 3}, {0, 1, 7, 0, 0, 3}}}},
        {"diagonal", {m, 1}, {{"float64", {2}, {1, 3}}}},
        {"diag", {w, -1}, {{"float64", {3, 3}, {0, 0, 0, 1, 0, 0, 0, 2, 0}}}},
        {"copy", {m}, {{"float64", {2, 3}, {4, 1, 7, 2, 9, 3}}}},
        {"ascontiguousarray", {m}, {{"float64", {2, 3}, {4, 1, 7, 2, 9, 3}}}},
        {"astype", {v, int{CW_INT16}}, {{"int16", {3}, {3, 1, 2}}}},
        {"to_device", {v, int{CW_CURRENT_DEVICE}}, {{"float64", {3}, {3, 1, 2}}}},
        {"concat", {list({m, s}), 1}, {{"float64", {2, 5}, {4, 1, 7, 4, 1, 2, 9, 3, 2, 3}}}},
        {"stack", {list({w, w}), 1}, {{"float64", {2, 2}, {1, 1, 2, 2}}}},
        {"vstack", {list({m, v})}, {{"float64", {3, 3}, {4, 1, 7, 2, 9, 3, 3, 1, 2}}}},
        {"hstack", {list({v, w})}, {{"float64", {5}, {3, 1, 2, 1, 2}}}},
        {"column_stack", {list({s, w})}, {{"float64", {2, 3}, {4, 1, 1, 2, 3, 2}}}},
        {"dstack", {list({w, w})}, {{"float64", {1, 2, 2}, {1, 1, 2, 2}}}},
    };
  }

  std::vector<Case> arranging() {
    return {
        {"permute_dims", {m, ints({1, 0})}, {{"float64", {3, 2}, {4, 2, 1, 9, 7, 3}}}},
        {"transpose", {m}, {{"float64", {3, 2}, {4, 2, 1, 9, 7, 3}}}},
        {"matrix_transpose", {m}, {{"float64", {3, 2}, {4, 2, 1, 9, 7, 3}}}},
        {"moveaxis", {m, 0, 1}, {{"float64", {3, 2}, {4, 2, 1, 9, 7, 3}}}},
        {"swapaxes", {m, 0, -1}, {{"float64", {3, 2}, {4, 2, 1, 9, 7, 3}}}},
        {"ravel", {m}, {{"float64", {6}, {4, 1, 7, 2, 9, 3}}}},
        {"at_least", {w, 3}, {{"float64", {1, 1, 2}, {1, 2}}}},
        {"reshape", {m, ints({3, -1}), true}, {{"float64", {3, 2}, {4, 1, 7, 2, 9, 3}}}},
        {"broadcast_to", {w, ints({2, 2})}, {{"float64", {2, 2}, {1, 2, 1, 2}}}},
        {"flip", {m, 1}, {{"float64", {2, 3}, {7, 1, 4, 3, 9, 2}}}},
        {"expand_dims", {w, 1}, {{"float64", {2, 1}, {1, 2}}}},
        {"squeeze", {call("at_least", {w, 3}), 0}, {{"float64", {1, 2}, {1, 2}}}},
        {"rot90", {m}, {{"float64", {3, 2}, {7, 3, 1, 9, 4, 2}}}},
        {"real_view", {z}, {{"float64", {3}, {3, 1, 2}}}},
        {"imag_view", {z}, {{"float64", {3}, {1, 0, -2}}}},
        {"view_as", {z, "float64"}, {{"float64", {6}, {3, 1, 1, 0, 2, -2}}}},
        {"as_strided", {t, 2, 2, 1}, {{"float64", {2}, {2, 8}}}},
        {"unstack", {s, 1}, {{"float64", {2}, {4, 2}}, {"float64", {2}, {1, 3}}}},
        {"split", {t, 2}, {{"float64", {2}, {1, 2}}, {"float64", {2}, {4, 8}}}},
        {"split_at",
         {t, ints({1, 3})},
         {{"float64", {1}, {1}}, {"float64", {2}, {2, 4}}, {"float64", {1}, {8}}}},
        {"array_split", {v, 2}, {{"float64", {2}, {3, 1}}, {"float64", {1}, {2}}}},
        {"sliding_window_view", {t, 3}, {{"float64", {2, 3}, {1, 2, 4, 2, 4, 8}}}},
        {"roll", {m, 1, 1}, {{"float64", {2, 3}, {7, 4, 1, 3, 2, 9}}}},
        {"tile", {w, ints({2, 1})}, {{"float64", {2, 2}, {1, 2, 1, 2}}}},
        {"repeat", {s, 2, 1}, {{"float64", {2, 4}, {4, 4, 1, 1, 2, 2, 3, 3}}}},
        {"repeat", {v, i}, {{"float64", {4}, {3, 3, 2, 2}}}},
        {"pad", {v, 2, "reflect"}, {{"float64", {7}, {2, 1, 3, 1, 2, 1, 3}}}},
        {"pad",
         {s, ints({1, 0, 0, 1}), nullptr, list({5, 6})},
         {{"float64", {3, 3}, {5, 5, 6, 4, 1, 6, 2, 3, 6}}}},
        {"meshgrid",
         {list({w, v})},
         {{"float64", {3, 2}, {1, 2, 1, 2, 1, 2}}, {"float64", {3, 2}, {3, 3, 1, 1, 2, 2}}}},
        {"meshgrid",
         {list({w, v}), "ij", true},
         {{"float64", {2, 1}, {1, 2}}, {"float64", {1, 3}, {3, 1, 2}}}},
        {"gather", {m, list({list({nullptr, nullptr, -1}), i})}, {{"float64", {2, 3}, {3, 2, 3, 7, 4, 7}}}},
        {"gather", {m, list({"...", mask})}, {{"float64", {2, 2}, {4, 7, 2, 3}}}},
        {"gather", {m, list({1, nullptr, list({1})})}, {{"float64", {1, 2}, {9, 3}}}},
        {"gather", {t, list({ints({3, -4})})}, {{"float64", {2}, {8, 1}}}},
        {"take", {m, i, 1}, {{"float64", {2, 3}, {7, 4, 7, 3, 2, 3}}}},
        {"take_along_axis", {v, i}, {{"float64", {3}, {2, 3, 2}}}},
        {"bincount", {i, v, 4}, {{"float64", {4}, {1, 0, 5, 0}}}},
    };
  }

  std::vector<Case> computing() {
    return {
        {"subtract", {v, 1}, {{"float64", {3}, {2, 0, 1}}}},
        {"where", {mask, v, 0.5}, {{"float64", {3}, {3, 0.5, 2}}}},
        {"elementwise",
         {"y - 2 * x", list({v, 1}), "float32", nullptr, "y, x"},
         {{"float32", {3}, {1, -1, 0}}}},
        {"clip", {m, nullptr, 4}, {{"float64", {2, 3}, {4, 1, 4, 2, 4, 3}}}},
        {"isclose", {v, call("ones", {3}), 0, 1.5}, {{"bool", {3}, {0, 1, 1}}}},
        {"allclose", {g, g, nullptr, nullptr, true}, {{"bool", {}, {1}}}},
        {"array_equal", {g, g}, {{"bool", {}, {0}}}},
        {"around", {call("divide", {v, 3}), 1}, {{"float64", {3}, {1, 0.3, 0.7}}}},
        {"nan_to_num", {g, -1}, {{"float64", {2, 3}, {1, -1, 3, 2, 5, -1}}}},
        {"angle", {z}, {{"float64", {3}, {0.3217506, 0, -0.7853982}}}},
        {"deg2rad", {w}, {{"float64", {2}, {0.01745329, 0.03490659}}}},
        {"rad2deg", {w}, {{"float64", {2}, {57.29578, 114.5916}}}},
        {"diff", {t, 0, 2}, {{"float64", {2}, {1, 2}}}},
        {"gradient", {t, 0, 0.5, 2}, {{"float64", {4}, {1, 3, 6, 10}}}},
        {"sum", {m, 1, true, "float32"}, {{"float32", {2, 1}, {12, 14}}}},
        {"prod", {m}, {{"float64", {}, {1512}}}},
        {"min", {m, 1}, {{"float64", {2}, {1, 2}}}},
        {"max", {m, 1}, {{"float64", {2}, {7, 9}}}},
        {"argmin", {m, 1}, {{"int64", {2}, {1, 0}}}},
        {"argmax", {m, 1}, {{"int64", {2}, {2, 1}}}},
        {"mean", {m, 1}, {{"float64", {2}, {4, 4.666667}}}},
        {"ptp", {m, 1}, {{"float64", {2}, {6, 7}}}},
        {"median", {m, 1}, {{"float64", {2}, {4, 3}}}},
        {"any", {mask}, {{"bool", {}, {1}}}},
        {"all", {mask}, {{"bool", {}, {0}}}},
        {"var", {m, 1, false, 1}, {{"float64", {2}, {9, 14.33333}}}},
        {"stddev", {m, 0}, {{"float64", {3}, {1, 4, 2}}}},
        {"nansum", {g, 1}, {{"float64", {2}, {4, 7}}}},
        {"nanprod", {g, 1}, {{"float64", {2}, {3, 10}}}},
        {"nanmin", {g, 1}, {{"float64", {2}, {1, 2}}}},
        {"nanmax", {g, 1}, {{"float64", {2}, {3, 5}}}},
        {"nanmean", {g, 1}, {{"float64", {2}, {2, 3.5}}}},
        {"nanvar", {g, 1}, {{"float64", {2}, {1, 2.25}}}},
        {"nanstd", {g, 1}, {{"float64", {2}, {1, 1.5}}}},
        {"average", {m, v, 1}, {{"float64", {2}, {4.5, 3.5}}}},
        {"cumulative_sum", {v, nullptr, nullptr, true}, {{"float64", {4}, {0, 3, 4, 6}}}},
        {"cumulative_prod", {m, 1}, {{"float64", {2, 3}, {4, 4, 28, 2, 18, 54}}}},
        {"sort", {m, nullptr, true}, {{"float64", {2, 3}, {7, 4, 1, 9, 3, 2}}}},
        {"argsort", {m, 0}, {{"int64", {2, 3}, {1, 0, 1, 0, 1, 0}}}},
        {"nonzero", {call("triu", {s})}, {{"int64", {3}, {0, 0, 1}}, {"int64", {3}, {0, 1, 1}}}},
        {"flatnonzero", {i}, {{"int64", {2}, {0, 2}}}},
        {"argwhere", {i}, {{"int64", {2, 1}, {0, 2}}}},
        {"count_nonzero", {i}, {{"int64", {}, {2}}}},
        {"compress", {v, mask}, {{"float64", {2}, {3, 2}}}},
        {"searchsorted", {t, w, "right"}, {{"int64", {2}, {1, 2}}}},
        {"unique",
         {i, false, true, true},
         {{"int64", {2}, {0, 2}}, {"int64", {3}, {1, 0, 1}}, {"int64", {2}, {1, 2}}}},
        {"isin", {v, w, true}, {{"bool", {3}, {1, 0, 0}}}},
        {"matmul", {s, m}, {{"float64", {2, 3}, {18, 13, 31, 14, 29, 23}}}},
        {"tensordot", {m, v, 1}, {{"float64", {2}, {27, 21}}}},
        {"tensordot_axes", {s, m, 0, 0}, {{"float64", {2, 3}, {20, 22, 34, 10, 28, 16}}}},
        {"vecdot", {m, v}, {{"float64", {2}, {27, 21}}}},
        {"dot", {w, m}, {{"float64", {3}, {8, 19, 13}}}},
        {"outer", {w, v}, {{"float64", {2, 3}, {3, 1, 2, 6, 2, 4}}}},
        {"trace", {m, 1}, {{"float64", {}, {4}}}},
        {"einsum", {"ij,ik->kj", list({s, m})}, {{"float64", {3, 2}, {20, 10, 22, 28, 34, 16}}}},
    };
  }

  std::vector<Case> solving() {
    return {
        {"solve", {s, w}, {{"float64", {2}, {0.1, 0.6}}}},
        {"inv", {s}, {{"float64", {2, 2}, {0.3, -0.1, -0.2, 0.4}}}},
        {"matrix_power", {s, 3}, {{"float64", {2, 2}, {86, 39, 78, 47}}}},
        {"det", {s}, {{"float64", {}, {10}}}},
        {"slogdet", {s}, {{"float64", {}, {1}}, {"float64", {}, {2.302585}}}},
        {"cholesky", {h, "upper"}, {{"float64", {2, 2}, {2, 0.5, 0, 1.658312}}}},
        {"qr",
         {s},
         {{"float64", {2, 2}, {0.8944272, 0.4472136, 0.4472136, 0.8944272}},
          {"float64", {2, 2}, {4.472136, 2.236068, 0, 2.236068}}},
         true},
        {"eigh",
         {s, "upper"},
         {{"float64", {2}, {2.381966, 4.618034}},
          {"float64", {2, 2}, {0.5257311, 0.8506508, 0.8506508, 0.5257311}}},
         true},
        {"eigvalsh", {s}, {{"float64", {2}, {1.438447, 5.561553}}}},
        {"eig", {call("full", {ints({1, 1}), 3.0})}, {{"float64", {1}, {3}}, {"float64", {1, 1}, {1}}}, true},
        {"eigvals", {call("full", {ints({1, 1}), 3.0})}, {{"complex128", {1}, {3, 0}}}},
        {"svd",
         {s, "reduced"},
         {{"float64", {2, 2}, {0.7677517, 0.6407474, 0.6407474, 0.7677517}},
          {"float64", {2}, {5.116673, 1.954395}},
          {"float64", {2, 2}, {0.8506508, 0.5257311, 0.5257311, 0.8506508}}},
         true},
        {"svdvals", {m}, {{"float64", {2}, {10.97711, 6.285148}}}},
        {"matrix_rank", {m, 0.9}, {{"int64", {}, {1}}}},
        {"pinv", {s}, {{"float64", {2, 2}, {0.3, -0.1, -0.2, 0.4}}}},
        {"lstsq",
         {call("transpose", {m}), v},
         {{"float64", {2}, {0.3655462, 0.07563025}},
          {"float64", {1}, {2.542017}},
          {"int64", {}, {2}},
          {"float64", {2}, {10.97711, 6.285148}}}},
        {"vector_norm", {m, 1, false, 1}, {{"float64", {2}, {12, 14}}}},
        {"matrix_norm", {m}, {{"float64", {}, {12.64911}}}},
        {"matrix_norm", {m, "nuc"}, {{"float64", {}, {17.26226}}}},
        {"norm", {m, 1}, {{"float64", {}, {10}}}},
        {"cross", {m, v}, {{"float64", {2, 3}, {-5, 13, 1, 15, 5, -25}}}},
    };
  }

  std::vector<Case> transforming() {
    return {
        {"fft", {w, 4}, {{"complex128", {4}, {3, 0, 1, -2, -1, 0, 1, 2}}}},
        {"ifft", {t, nullptr, 0, "ortho"}, {{"complex128", {4}, {7.5, 0, -1.5, -3, -2.5, 0, -1.5, 3}}}},
        {"rfft", {t}, {{"complex128", {3}, {15, 0, -3, 6, -5, 0}}}},
        {"irfft", {z}, {{"float64", {4}, {1.75, 0.25, 0.75, 0.25}}}},
        {"hfft", {z}, {{"float64", {4}, {7, 1, 3, 1}}}},
        {"ihfft", {t}, {{"complex128", {3}, {3.75, 0, -0.75, -1.5, -1.25, 0}}}},
        {"fftn", {s}, {{"complex128", {2, 2}, {10, 0, 2, 0, 0, 0, 4, 0}}}},
        {"ifftn", {s, nullptr, 0, "forward"}, {{"complex128", {2, 2}, {6, 0, 4, 0, 2, 0, -2, 0}}}},
        {"rfftn", {s}, {{"complex128", {2, 2}, {10, 0, 2, 0, 0, 0, 4, 0}}}},
        {"irfftn", {s, ints({2, 2})}, {{"float64", {2, 2}, {2.5, 0.5, 0, 1}}}},
        {"fftfreq", {4, 0.5}, {{"float64", {4}, {0, 0.5, -1, -0.5}}}},
        {"rfftfreq", {4}, {{"float64", {3}, {0, 0.25, 0.5}}}},
        {"fftshift", {v}, {{"float64", {3}, {2, 3, 1}}}},
        {"ifftshift", {v}, {{"float64", {3}, {1, 2, 3}}}},
    };
  }

  static std::vector<Draw> draws() {
    return {
        {"random", {}, 0.5, 0.2887},
        {"uniform", {2, 8}, 5, 1.732},
        {"integers", {1, 7}, 3.5, 1.708},
        {"standard_normal", {}, 0, 1},
        {"normal", {3, 2}, 3, 2},
        {"lognormal", {1, 0.25}, 2.805, 0.7122},
        {"standard_exponential", {}, 1, 1},
        {"exponential", {3}, 3, 3},
        {"standard_gamma", {4}, 4, 2},
        {"gamma", {4, 3}, 12, 6},
        {"beta", {2, 6}, 0.25, 0.1443},
        {"chisquare", {8}, 8, 4},
        {"poisson", {9}, 9, 3},
        {"binomial", {25, 0.2}, 5, 2},
        {"choice", {6}, 2.5, 1.708},
    };
  }

  cw_array m{}, g{}, s{}, h{}, t{}, v{}, w{}, i{}, mask{}, z{};
};

ON_EACH_DEVICE(CFunctions);

TEST_P(CFunctions, MakeAndJoinArraysAsNumPyDoes) { check(making()); }
TEST_P(CFunctions, ViewAndIndexArraysAsNumPyDoes) { check(arranging()); }
TEST_P(CFunctions, ReduceSortAndMultiplyAsNumPyDoes) { check(computing()); }
TEST_P(CFunctions, TransformAsNumPyDoes) { check(transforming()); }

TEST_P(CFunctions, SolveAndFactorizeAsNumPyDoes) {
  if (attempt("inv", {s}) == CW_LOAD_ERROR) GTEST_SKIP() << cw_last_error();
  check(solving());
  EXPECT_STATUS(attempt("inv", {array({1, 2, 2, 4}, {2, 2})}), CW_LINALG_ERROR, "ingular");
}

TEST_P(CFunctions, WriteInPlace) {
  cw_array target = call("empty", {4});
  call("assign", {target, t});
  call("scatter", {target, list({ints({0, 3})}), w});
  EXPECT_EQ(read(target), (Reals{1, 2, 4, 2}));
  call("scatter_add", {target, list({i}), v});
  EXPECT_EQ(read(target), (Reals{2, 2, 9, 2}));
  call("put_along_axis", {target, i, -1});
  call("apply_in_place", {"multiply", target, t});
  EXPECT_EQ(read(target), (Reals{-1, 4, -4, 16}));
  call("copy2d", {target, m, 2, 1, 2, 3, 1, 2});
  EXPECT_EQ(read(target), (Reals{-1, 7, -4, 3}));
  call("matmul_into", {w, m, v});
  EXPECT_EQ(read(w), (Reals{27, 21}));
  EXPECT_STATUS(attempt("apply_in_place", {"sqrt", target, t}), CW_VALUE_ERROR, "two operands");
}

TEST_P(CFunctions, SaveAndLoadFiles) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/m.npy";
  call("save_npy", {path.c_str(), m});
  EXPECT_EQ(read(call("load_npy", {path.c_str()})), read(m));

  std::ifstream file(path, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  EXPECT_THAT(bytes, ::testing::StartsWith("\x93NUMPY"));
  const auto size = static_cast<std::int32_t>(bytes.size());
  EXPECT_EQ(shape_of(call("load_npy", {cw_value_unchecked(bytes.data(), size)})), (Lengths{2, 3}));
  EXPECT_EQ(attempt("load_npy", {cw_value_unchecked(bytes.data(), size - 1)}), CW_LOAD_ERROR);
  EXPECT_STATUS(attempt("load_npy", {m}), CW_TYPE_ERROR, "`file` wants a path or bytes");
}

TEST_P(CFunctions, DrawsHaveTheirDistributionsMoments) {
  for (const Draw& draw : draws()) {
    SCOPED_TRACE(draw.function);
    Values arguments{seeded(1)};
    arguments.insert(arguments.end(), draw.parameters.begin(), draw.parameters.end());
    arguments.emplace_back(2500);
    double sum = 0;
    double squares = 0;
    for (const double value : read(call(draw.function, arguments))) {
      sum += value;
      squares += (value - draw.mean) * (value - draw.mean);
    }
    EXPECT_NEAR(sum / 2500, draw.mean, draw.deviation / 10);  // Five standard errors.
    EXPECT_NEAR(std::sqrt(squares / 2500), draw.deviation, draw.deviation / 7);
  }
}

TEST_P(CFunctions, PermutationsKeepTheElements) {
  cw_generator generator = seeded(2);
  cw_array numbers = call("arange", {0, 20});
  const Reals ordered = read(numbers);
  const std::vector<cw_array> mixed{call("permutation", {generator, 20}),
                                    call("permutation", {generator, numbers}),
                                    call("choice", {generator, numbers, 20, false}), numbers};
  call("shuffle", {generator, numbers});
  for (cw_array each : mixed) {
    EXPECT_NE(read(each), ordered);
    EXPECT_THAT(read(each), ::testing::UnorderedElementsAreArray(ordered));
  }
  EXPECT_EQ(read(call("choice", {generator, w, 3, true, array({0, 1}, {2})})), (Reals{2, 2, 2}));
}

TEST_P(CFunctions, EachIsTestedAbove) {
  std::set<std::string> tested{"empty",          "assign",         "scatter",     "scatter_add",
                               "put_along_axis", "apply_in_place", "copy2d",      "matmul_into",
                               "save_npy",       "load_npy",       "permutation", "shuffle"};
  for (const Draw& draw : draws()) tested.insert(draw.function);
  for (const auto& cases : {making(), arranging(), computing(), solving(), transforming()}) {
    for (const Case& each : cases) tested.insert(each.function);
  }
#define CUTWATER_FUNCTION(name, results, parameters) #name,
  const std::vector<std::string> rows{
#include "cutwater/functions.def"
  };
#undef CUTWATER_FUNCTION
  for (const std::string& row : rows) EXPECT_TRUE(tested.contains(row)) << row;
}

}  // namespace
}  // namespace cutwater::testing
