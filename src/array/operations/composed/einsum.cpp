// Contracts the operands in pairs, from the left. A label is summed as soon as neither the result nor a later
// operand has it. A pair with rows, columns and an inner label becomes a `matmul`, and any other a product
// and a sum, which fuse.

#include "cutwater/einsum.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "array/internals.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/type_rules.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/products.hpp"
#include "cutwater/reductions.hpp"
#include "cutwater/views.hpp"

namespace cutwater {
namespace {

/// A character for each axis: its letter or, under an ellipsis, its distance from the ellipsis's end. That
/// is at most `max_rank`, and so below every letter.
using Labels = std::string;
static_assert(max_rank < 'A');

bool has(const Labels& labels, char label) { return labels.find(label) != Labels::npos; }

/// Those of `labels` that are among `others`, or that are not, once each.
Labels filtered(const Labels& labels, const Labels& others, bool among) {
  Labels result;
  for (const char label : labels) {
    if (has(others, label) == among && !has(result, label)) result += label;
  }
  return result;
}

Labels shared(const Labels& labels, const Labels& others) { return filtered(labels, others, true); }
Labels without(const Labels& labels, const Labels& others) { return filtered(labels, others, false); }

Labels ellipsis_labels(std::size_t count) {
  Labels labels;
  for (; count != 0; --count) labels += static_cast<char>(count);
  return labels;
}

/// The letters of one term, with `under_ellipsis` in place of its ellipsis.
Labels read_term(std::string_view term, const Labels& under_ellipsis) {
  const std::size_t dots = term.find("...");
  Labels labels(term);
  if (dots != Labels::npos) labels.erase(dots, 3);
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  if (!std::ranges::all_of(labels, is_letter))
    throw ValueError(cat("einsum: '", term, "' may hold only letters, and one ellipsis."));
  return dots != Labels::npos ? labels.insert(dots, under_ellipsis) : labels;
}

struct Subscripts {
  std::vector<Labels> inputs;
  Labels output;
};

Subscripts parse(std::string text, std::span<const Array> arrays) {
  std::erase(text, ' ');
  const std::size_t arrow = text.find("->");
  std::string_view rest = std::string_view(text).substr(0, arrow);
  if (const std::size_t terms = std::ranges::count(rest, ',') + 1; terms != arrays.size())
    throw ValueError(cat("einsum: '", text, "' is for ", terms, " array(s), got ", arrays.size(), '.'));
  Subscripts subscripts;
  Labels all;
  std::size_t widest = 0;
  for (const Array& array : arrays) {
    const std::string_view term = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(term.size() + 1, rest.size()));
    const std::size_t unnamed = array.ndim() - std::min(array.ndim(), read_term(term, "").size());
    all += subscripts.inputs.emplace_back(read_term(term, ellipsis_labels(unnamed)));
    if (subscripts.inputs.back().size() != array.ndim())
      throw ValueError(cat("einsum: '", term, "' does not name the axes of shape ", array.shape(), '.'));
    widest = std::max(widest, unnamed);
  }
  const Labels broadcast = ellipsis_labels(widest);
  Labels& output = subscripts.output;
  if (arrow == std::string::npos) {
    output = without(all, broadcast);
    std::erase_if(output, [&](char label) { return std::ranges::count(all, label) != 1; });
    std::ranges::sort(output);
    output.insert(0, broadcast);
    return subscripts;
  }
  output = read_term(std::string_view(text).substr(arrow + 2), broadcast);
  if (shared(output, all) != output || !without(broadcast, output).empty()) {
    throw ValueError(cat("einsum: the result in '", text,
                         "' must name only the arrays' letters, once each, and keep their ellipsis."));
  }
  return subscripts;
}

/// An array whose axes of length one are unlabelled, since they broadcast.
struct Term {
  Array array;
  Labels labels;
};

/// Half types are multiplied and summed in float32, and rounded only at the end.
Array accumulating(const Array& array) {
  return detail::as_type(array, detail::accumulator_for(array.dtype()));
}

class Contraction {
 public:
  Term term_of(const Array& array, const Labels& labels) {
    Term term{squeeze(array), {}};
    for (std::size_t axis = 0; axis < labels.size(); ++axis) {
      const std::int64_t length = array.shape()[axis];
      const std::int64_t first = array.shape()[labels.find(labels[axis])];
      std::int64_t& known = lengths_.try_emplace(labels[axis], 1).first->second;
      if (length != first || (length != 1 && known != 1 && length != known)) {
        throw ValueError(cat("einsum: axis ", axis, " of shape ", array.shape(), " must have the length ",
                             length != first ? first : known, ", as another of its label has."));
      }
      if (length == 1) continue;
      known = length;
      term.labels += labels[axis];
    }
    return term;
  }

  /// A view with an axis for each label. One that the term repeats runs along its diagonal.
  Array aligned(const Term& term, const Labels& labels) const {
    Shape shape = Shape::filled(labels.size(), 1);
    Strides strides = Strides::filled(labels.size(), 0);
    for (std::size_t axis = 0; axis < term.labels.size(); ++axis) {
      const std::size_t place = labels.find(term.labels[axis]);
      shape[place] = term.array.shape()[axis];
      strides[place] += term.array.strides()[axis];
    }
    return detail::ArrayInternals::view(term.array, std::move(shape), std::move(strides));
  }

  /// Sums over all labels but those that are `needed`.
  Term reduced(const Term& term, const Labels& needed) const {
    const Labels kept = shared(term.labels, needed);
    const Labels all = kept + without(term.labels, needed);
    Axes axes;
    for (std::size_t axis = kept.size(); axis < all.size(); ++axis)
      axes.push_back(static_cast<std::int64_t>(axis));
    const Array values = aligned(term, all);
    return {
        axes.empty() ? values : sum(accumulating(values), {axes}, detail::accumulator_for(values.dtype())),
        kept};
  }

  Term product(const Term& left, const Term& right, const Labels& needed) const {
    const Term a = reduced(left, needed + right.labels);
    const Term b = reduced(right, needed + left.labels);
    const Labels batch = shared(shared(a.labels, b.labels), needed);
    const Labels inner = without(shared(a.labels, b.labels), needed);
    const Labels rows = without(a.labels, b.labels);
    const Labels columns = without(b.labels, a.labels);
    if (rows.empty() || inner.empty() || columns.empty()) {
      const Labels all = a.labels + columns;
      return reduced({accumulating(aligned(a, all)) * aligned(b, all), all}, needed);
    }
    const Labels labels = batch + rows + columns;
    return {reshape(matmul(matrices(a, batch, rows, inner), matrices(b, batch, inner, columns)),
                    shape_of(labels)),
            labels};
  }

 private:
  Shape shape_of(const Labels& labels) const {
    Shape shape;
    for (const char label : labels) shape.push_back(lengths_.at(label));
    return shape;
  }

  Array matrices(const Term& term, const Labels& batch, const Labels& rows, const Labels& columns) const {
    Shape shape = shape_of(batch);
    shape.push_back(detail::element_count(shape_of(rows)));
    shape.push_back(detail::element_count(shape_of(columns)));
    return reshape(aligned(term, batch + rows + columns), shape);
  }

  std::map<char, std::int64_t> lengths_;
};

}  // namespace

Array einsum(std::string_view subscripts, std::span<const Array> arrays) {
  const auto [inputs, output] = parse(std::string(subscripts), arrays);
  DType dtype = DType::bool_;
  for (const Array& array : arrays) dtype = promote_types(dtype, array.dtype());
  Contraction contraction;
  std::vector<Term> terms;
  terms.reserve(arrays.size());
  for (std::size_t i = 0; i < arrays.size(); ++i)
    terms.push_back(contraction.term_of(detail::as_type(arrays[i], dtype), inputs[i]));

  Term result = terms.front();
  for (std::size_t next = 1; next < terms.size(); ++next) {
    Labels needed = output;
    for (const Term& later : std::span(terms).subspan(next + 1)) needed += later.labels;
    if (next + 1 < terms.size()) result.array = accumulating(result.array);
    result = contraction.product(result, terms[next], needed);
  }
  result = contraction.reduced(result, output);
  return contraction.aligned({detail::as_type(result.array, dtype), result.labels}, output);
}

}  // namespace cutwater
