// Copies between layouts. Each copy is one launch, whose arguments carry the shapes and strides.

#include <cutwater/cutwater.hpp>

#include <iostream>
#include <numeric>
#include <vector>

namespace cw = cutwater;

static void print(const cw::Array& array) {
  for (const float value : array.to_vector<float>()) std::cout << value << ' ';
  std::cout << '\n';
}

int main() try {
  std::vector<float> values(24);
  std::iota(values.begin(), values.end(), 0.0F);
  const cw::Array tensor = cw::asarray(values, {2, 3, 4});
  const cw::Array dense = cw::asarray(std::vector<float>(10));
  const cw::Array narrow = cw::asarray(std::vector<float>(9), {3, 3});

  // A sliced, transposed view that starts at element 17 goes into a dense buffer at element 2.
  const cw::Array view = cw::transpose(tensor[{1, cw::Slice{.start = 1}, cw::Slice{.start = 1}}]);
  cw::reshape(dense[{cw::Slice{2, 8}}], view.shape()).assign(view);
  print(dense);

  // A block of 2 x 2 goes from rows that are 4 elements apart to rows that are 3 apart.
  cw::copy2d(narrow, tensor,
             {.rows = 2, .columns = 2, .dst_stride = 3, .src_stride = 4, .dst_offset = 4, .src_offset = 1});
  print(narrow);

  std::cout << cw::stats().launches << " launches on " << tensor.device().name() << '\n';
} catch (const cw::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
