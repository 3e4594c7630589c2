#include "fixture.hpp"

namespace cutwater::testing {
namespace {

class CArrays : public CInterface {
 protected:
  static cw_array matrix() { return upload({1, 2, 3, 4, 5, 6}, {2, 3}); }
};
ON_EACH_DEVICE(CArrays);

TEST_P(CArrays, AnExpressionIsOneLaunchAndOutlivesItsInputs) {
  auto* const input = matrix();
  const std::uint64_t before = launches();
  auto* const sum = apply(CW_OP_add, {cw_value_array(input), cw_value_integer(1)});
  auto* const square = apply(made<cw_op>(cw_op_find, "square"), {cw_value_array(sum)});
  EXPECT_OK(cw_array_release(input));
  EXPECT_OK(cw_array_release(sum));
  EXPECT_OK(cw_array_eval(square, nullptr));
  EXPECT_EQ(launches(), before + 1);
  EXPECT_EQ(download(square, 6), (Numbers{4, 9, 16, 25, 36, 49}));
}

TEST_P(CArrays, AViewDescribesItselfAndSharesItsBase) {
  auto* const base = matrix();
  auto* const turned = made<cw_array>(cw_array_permute_dims, base, Lengths{1, 0}.data(), 2);
  auto* const view = made<cw_array>(cw_array_slice, turned, -2, INT64_MAX, INT64_MIN, -2);
  cw_dtype dtype = 0;
  cw_device home = -1;
  std::uint64_t ndim = 0;
  const std::int64_t* shape = nullptr;
  const std::int64_t* strides = nullptr;
  ASSERT_EQ(cw_array_describe(view, &dtype, &home, &ndim, &shape, &strides), CW_OK);
  EXPECT_EQ(dtype, CW_INT32);
  EXPECT_EQ(home, device);
  EXPECT_EQ(Lengths(shape, shape + ndim), (Lengths{2, 2}));
  EXPECT_EQ(Lengths(strides, strides + ndim), (Lengths{-2, 3}));
  EXPECT_EQ(download(view, 4), (Numbers{3, 6, 1, 4}));
  EXPECT_OK(cw_array_assign(made<cw_array>(cw_array_select, view, 1, -1), cw_value_integer(0)));
  EXPECT_EQ(download(base, 6), (Numbers{1, 2, 3, 0, 5, 0}));
}

TEST_P(CArrays, AReshapedViewIsStridedBroadcastAndCopied) {
  auto* const flat = made<cw_array>(cw_array_reshape, matrix(), Lengths{-1}.data(), 1);
  auto* const pair = made<cw_array>(cw_array_as_strided, flat, Lengths{2}.data(), Lengths{3}.data(), 1, 1);
  auto* const wide = made<cw_array>(cw_array_broadcast_to, pair, Lengths{2, 2}.data(), 2);
  auto* const dense = made<cw_array>(cw_array_ascontiguousarray, wide);
  EXPECT_EQ(made<std::uint64_t>(cw_memory_bytes, made<cw_memory>(cw_array_memory, dense)), 16U);
  EXPECT_OK(cw_array_copy2d(flat, dense, 2, 1, 4, 1, 1, 0));
  EXPECT_EQ(download(made<cw_array>(cw_array_to_device, flat, made<cw_device>(cw_device_find, "cpu")), 6),
            (Numbers{1, 2, 3, 4, 5, 5}));
}

TEST_P(CArrays, AreMadeJoinedAndReduced) {
  const cw_array parts[] = {
      made<cw_array>(cw_array_arange, cw_value_integer(0), cw_value_integer(6), cw_value_integer(2), CW_INT32,
                     nullptr),
      made<cw_array>(cw_array_full, cw_value_integer(7), CW_INT32, Lengths{1}.data(), 1, nullptr)};
  EXPECT_EQ(download(made<cw_array>(cw_array_concat, parts, 2, 0), 4), (Numbers{0, 2, 4, 7}));

  auto* const sums = made<cw_array>(cw_array_reduce, CW_SUM, matrix(), Lengths{0}.data(), 1, 0);
  EXPECT_EQ(download(made<cw_array>(cw_array_astype, sums, CW_INT32), 3), (Numbers{5, 7, 9}));
  EXPECT_EQ(download(made<cw_array>(cw_array_reduce, CW_MAX, matrix(), nullptr, 0, 1), 1), Numbers{6});
}

TEST_P(CArrays, EachMistakeHasItsOwnStatus) {
  auto* const array = matrix();
  cw_array result = nullptr;
  const cw_value operands[] = {cw_value_array(array), cw_value_integer(1LL << 40), cw_value_null()};
  EXPECT_STATUS(cw_array_apply(CW_OP_add, operands, 2, &result), CW_OVERFLOW_ERROR, "int32");
  EXPECT_STATUS(cw_array_apply(CW_OP_add, operands, 3, &result), CW_VALUE_ERROR, "2 operand");
  EXPECT_STATUS(cw_array_apply(CW_OP_where, operands, 3, &result), CW_TYPE_ERROR, "cw_value");
  EXPECT_STATUS(cw_array_apply(CW_OP_where + 1000, operands, 1, &result), CW_VALUE_ERROR, "cw_op");
  EXPECT_STATUS(cw_array_reduce(-1, array, nullptr, 0, 0, &result), CW_VALUE_ERROR, "cw_reduction");
  EXPECT_STATUS(cw_array_select(array, 2, 0, &result), CW_INDEX_ERROR, "no axis 2");
  EXPECT_STATUS(cw_array_select(array, 0, 2, &result), CW_INDEX_ERROR, "2");
  EXPECT_STATUS(cw_array_download(array, Numbers(5).data(), 20), CW_VALUE_ERROR, "24 bytes");
}

}  // namespace
}  // namespace cutwater::testing
