// The bodies of the functions that make, copy, view, rearrange and index arrays.

#include "capi/invocation.hpp"
#include "core/text.hpp"
#include "cutwater/arranging.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/diagonals.hpp"
#include "cutwater/npy.hpp"
#include "cutwater/splitting.hpp"
#include "cutwater/stacking.hpp"
#include "cutwater/views.hpp"

namespace cutwater::capi {

static Block2D read(Invocation& call, As<Block2D>) {
  const auto next = [&] { return call.next<std::int64_t>(); };
  return {next(), next(), next(), next(), next(), next()};
}

static GridOrder read(Invocation& call, As<GridOrder>) { return call.choice<GridOrder>({"ij", "xy"}); }

namespace bodies {

void empty(Invocation& call) { call.to(cutwater::empty); }
void zeros(Invocation& call) { call.to(cutwater::zeros); }
void ones(Invocation& call) { call.to(cutwater::ones); }
void full(Invocation& call) { call.to(cutwater::full); }
void arange(Invocation& call) { call.to(cutwater::arange); }
void linspace(Invocation& call) { call.to(cutwater::linspace); }
void eye(Invocation& call) { call.to(cutwater::eye); }
void tril(Invocation& call) { call.to(cutwater::tril); }
void triu(Invocation& call) { call.to(cutwater::triu); }
void diagonal(Invocation& call) { call.to(cutwater::diagonal); }
void diag(Invocation& call) { call.to(cutwater::diag); }

void load_npy(Invocation& call) {
  const cw_value& file = call.next();
  if (file.kind != CW_VALUE_TEXT && file.kind != CW_VALUE_BYTES) call.refuse("a path or bytes", file);
  call.give(file.kind == CW_VALUE_TEXT ? cutwater::load_npy(std::string(to_text(file)))
                                       : cutwater::load_npy(to_bytes(file)));
}

void save_npy(Invocation& call) {
  call.to(+[](std::string_view path, const Array& array) { cutwater::save_npy(std::string(path), array); });
}

void assign(Invocation& call) {
  call.to(+[](const Array& target, const Operand& value) { target.assign(value); });
}

// The stream may be on either device.
void to_device(Invocation& call) {
  const cw_value& source = call.next();
  if (source.kind != CW_VALUE_ARRAY) call.refuse("an array", source);
  const std::int64_t position = call.next<std::int64_t>();
  const Device device = position == CW_CURRENT_DEVICE ? Device::current() : Device(position);
  call.give(cutwater::to_device(*get(source.as.array), device));
}

void copy(Invocation& call) { call.to(cutwater::copy); }
void ascontiguousarray(Invocation& call) { call.to(cutwater::ascontiguousarray); }
void astype(Invocation& call) { call.to(cutwater::astype); }
void copy2d(Invocation& call) { call.to(cutwater::copy2d); }
void concat(Invocation& call) { call.to(cutwater::concat); }
void stack(Invocation& call) { call.to(cutwater::stack); }
void vstack(Invocation& call) { call.to(cutwater::vstack); }
void hstack(Invocation& call) { call.to(cutwater::hstack); }
void column_stack(Invocation& call) { call.to(cutwater::column_stack); }
void dstack(Invocation& call) { call.to(cutwater::dstack); }

void permute_dims(Invocation& call) { call.to(cutwater::permute_dims); }
void transpose(Invocation& call) { call.to(cutwater::transpose); }
void matrix_transpose(Invocation& call) { call.to(cutwater::matrix_transpose); }
void moveaxis(Invocation& call) { call.to(cutwater::moveaxis); }
void swapaxes(Invocation& call) { call.to(cutwater::swapaxes); }
void ravel(Invocation& call) { call.to(cutwater::ravel); }
void reshape(Invocation& call) { call.to(cutwater::reshape); }
void broadcast_to(Invocation& call) { call.to(cutwater::broadcast_to); }
void flip(Invocation& call) { call.to(cutwater::flip); }
void expand_dims(Invocation& call) { call.to(cutwater::expand_dims); }
void squeeze(Invocation& call) { call.to(cutwater::squeeze); }
void real_view(Invocation& call) { call.to(cutwater::real_view); }
void imag_view(Invocation& call) { call.to(cutwater::imag_view); }
void view_as(Invocation& call) { call.to(cutwater::view_as); }
void as_strided(Invocation& call) { call.to(cutwater::as_strided); }
void unstack(Invocation& call) { call.to(cutwater::unstack); }
void array_split(Invocation& call) { call.to(cutwater::array_split); }
void sliding_window_view(Invocation& call) { call.to(cutwater::sliding_window_view); }

void at_least(Invocation& call) {
  call.to(+[](const Array& array, std::int64_t rank) {
    if (rank < 0 || rank > std::int64_t{max_rank})
      throw ValueError(cat("`rank` must be from 0 to ", max_rank, ", got ", rank, '.'));
    return cutwater::at_least(array, static_cast<std::size_t>(rank));
  });
}

void rot90(Invocation& call) {
  call.to(+[](const Array& array, std::int64_t turns, std::int64_t axis1, std::int64_t axis2) {
    return cutwater::rot90(array, turns, {axis1, axis2});
  });
}

void split(Invocation& call) {
  call.to(+[](const Array& array, std::int64_t count, std::int64_t axis) {
    return cutwater::split(array, count, axis);
  });
}

void split_at(Invocation& call) {
  call.to(+[](const Array& array, std::span<const std::int64_t> cuts, std::int64_t axis) {
    return cutwater::split(array, cuts, axis);
  });
}

void roll(Invocation& call) { call.to(cutwater::roll); }
void tile(Invocation& call) { call.to(cutwater::tile); }
void meshgrid(Invocation& call) { call.to(cutwater::meshgrid); }

void repeat(Invocation& call) {
  const Array array = call.next<Array>();
  if (call.peek().kind == CW_VALUE_ARRAY) {
    const Array counts = call.next<Array>();
    call.give(cutwater::repeat(array, counts, call.next<std::optional<std::int64_t>>()));
  } else {
    const std::int64_t count = call.next<std::int64_t>();
    call.give(cutwater::repeat(array, count, call.next<std::optional<std::int64_t>>()));
  }
}

void pad(Invocation& call) {
  const Array array = call.next<Array>();
  const auto widths = call.next<std::span<const std::int64_t>>();
  const auto mode = call.choice<PadMode>({"constant", "edge", "reflect", "symmetric", "wrap"});
  const auto values = call.next<std::span<const Scalar>>();
  const std::size_t ends = 2 * array.ndim();
  for (const std::size_t size : {widths.size(), values.size()}) {
    if (size != 1 && size != 2 && size != ends)
      throw ValueError(cat("`widths` and `values` each want 1, 2 or ", ends, " numbers, got ", size, '.'));
  }
  std::vector<Margin> margins;
  for (std::size_t end = 0; end < ends; end += 2) {
    margins.push_back({widths[end % widths.size()], widths[(end + 1) % widths.size()],
                       values[end % values.size()], values[(end + 1) % values.size()]});
  }
  call.give(cutwater::pad(array, margins, mode));
}

void gather(Invocation& call) {
  call.to(+[](const Array& array, std::span<const ArrayIndex> indices) {
    return cutwater::gather(array, indices);
  });
}

void scatter(Invocation& call) {
  call.to(+[](const Array& array, std::span<const ArrayIndex> indices, const Operand& value) {
    cutwater::scatter(array, indices, value);
  });
}

void scatter_add(Invocation& call) {
  call.to(+[](const Array& array, std::span<const ArrayIndex> indices, const Operand& value) {
    cutwater::scatter_add(array, indices, value);
  });
}

void take(Invocation& call) {
  call.to(+[](const Array& array, const Array& indices, std::optional<std::int64_t> axis) {
    return cutwater::take(array, indices, axis);
  });
}

void take_along_axis(Invocation& call) { call.to(cutwater::take_along_axis); }
void put_along_axis(Invocation& call) { call.to(cutwater::put_along_axis); }
void bincount(Invocation& call) { call.to(cutwater::bincount); }

}  // namespace bodies
}  // namespace cutwater::capi
