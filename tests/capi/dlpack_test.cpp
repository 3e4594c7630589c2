#include "array/exchange/dlpack.hpp"

#include "fixture.hpp"

namespace cutwater::testing {
namespace {

using dlpack::Tensor;

DLManagedTensorVersioned* opaque(Tensor& tensor) {
  return reinterpret_cast<DLManagedTensorVersioned*>(&tensor);
}

class DLPack : public CInterface {
 protected:
  static Tensor& exported(cw_array array) {
    return *reinterpret_cast<Tensor*>(made<DLManagedTensorVersioned*>(cw_array_to_dlpack, array, nullptr));
  }

  /// A tensor over the numbers 1 to 6 that counts its deletions.
  Tensor hand_made() {
    Tensor tensor = *models.emplace_back(&exported(upload({1, 2, 3, 4, 5, 6}, {6})));
    tensor.context = &deletions;
    tensor.deleter = [](Tensor* self) { ++*static_cast<int*>(self->context); };
    return tensor;
  }

  ~DLPack() override {
    for (Tensor* model : models) model->deleter(model);
  }

  std::vector<Tensor*> models;
  int deletions = 0;
};
ON_EACH_DEVICE(DLPack);

TEST_P(DLPack, AFlippedDeferredViewGoesOutAndComesBack) {
  auto* const base = apply(CW_OP_negative, {cw_value_array(upload({1, 2, 3, 4, 5, 6}, {2, 3}))});
  Tensor& tensor = exported(made<cw_array>(cw_array_slice, base, 1, INT64_MAX, INT64_MIN, -2));
  EXPECT_EQ(tensor.view.place.type, GetParam() == std::string("cpu") ? 1 : 2);
  EXPECT_EQ((Lengths{tensor.view.type_code, tensor.view.type_bits, tensor.view.type_lanes}),
            (Lengths{0, 32, 1}));
  EXPECT_EQ(Lengths(tensor.view.strides, tensor.view.strides + tensor.view.ndim), (Lengths{3, -2}));

  auto* const back = made<cw_array>(cw_array_from_dlpack, opaque(tensor), nullptr);
  EXPECT_EQ(download(back, 4), (Numbers{-3, -1, -6, -4}));
  auto* const earlier = apply(CW_OP_negative, {cw_value_array(base)});
  EXPECT_OK(cw_array_assign(back, cw_value_integer(0)));
  EXPECT_OK(cw_array_release(back));
  EXPECT_EQ(download(base, 6), (Numbers{0, -2, 0, 0, -5, 0}));
  EXPECT_EQ(download(earlier, 6), (Numbers{1, 2, 3, 4, 5, 6}));
}

TEST_P(DLPack, AnOffsetIsAddedAndNullStridesAreRowMajor) {
  Tensor tensor = hand_made();
  const std::int64_t shape[] = {2, 2};
  tensor.view.ndim = 2;
  tensor.view.shape = shape;
  tensor.view.strides = nullptr;
  tensor.view.byte_offset = 8;
  auto* const array = made<cw_array>(cw_array_from_dlpack, opaque(tensor), nullptr);
  EXPECT_EQ(download(array, 4), (Numbers{3, 4, 5, 6}));
  EXPECT_EQ(deletions, 0);
  EXPECT_OK(cw_array_release(array));
  EXPECT_OK(cw_device_synchronize(device));
  EXPECT_EQ(deletions, 1);
}

TEST_P(DLPack, AReadOnlyTensorIsNeverWritten) {
  auto* const base = upload({1, 2}, {2});
  Tensor& tensor = exported(made<cw_array>(cw_array_broadcast_to, base, Lengths{2, 2}.data(), 2));
  EXPECT_EQ(tensor.flags, dlpack::read_only_flag);
  auto* const copy = made<cw_array>(cw_array_from_dlpack, opaque(tensor), nullptr);
  EXPECT_EQ(download(copy, 4), (Numbers{1, 2, 1, 2}));
  EXPECT_OK(cw_array_assign(copy, cw_value_integer(0)));
  EXPECT_EQ(download(base, 2), (Numbers{1, 2}));
}

TEST_P(DLPack, AnEmptyArrayMakesTheRoundTrip) {
  EXPECT_EQ(download(made<cw_array>(cw_array_from_dlpack, opaque(exported(upload({}, {3, 0}))), nullptr), 0),
            Numbers{});
}

TEST_P(DLPack, ARefusedTensorStaysItsOwners) {
  const std::int64_t huge[] = {INT64_MAX};
  Tensor tensors[] = {hand_made(), hand_made(), hand_made(), hand_made(), hand_made()};
  tensors[0].major_version = 2;
  tensors[1].view.place.type = dlpack::Place::Type{10};
  tensors[2].view.type_code = 5;
  tensors[3].view.strides = huge;
  tensors[4].view.byte_offset = 1;
  cw_array array = nullptr;
  EXPECT_STATUS(cw_array_from_dlpack(opaque(tensors[0]), nullptr, &array), CW_VALUE_ERROR, "version 2");
  EXPECT_STATUS(cw_array_from_dlpack(opaque(tensors[1]), nullptr, &array), CW_DEVICE_ERROR, "type 10");
  EXPECT_STATUS(cw_array_from_dlpack(opaque(tensors[2]), nullptr, &array), CW_TYPE_ERROR, "code 5");
  EXPECT_STATUS(cw_array_from_dlpack(opaque(tensors[3]), nullptr, &array), CW_VALUE_ERROR, "strides");
  EXPECT_STATUS(cw_array_from_dlpack(opaque(tensors[4]), nullptr, &array), CW_VALUE_ERROR, "multiple of 4");
  EXPECT_OK(cw_device_synchronize(device));
  EXPECT_EQ(deletions, 0);
}

}  // namespace
}  // namespace cutwater::testing
