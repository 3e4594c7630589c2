#include "cutwater/linalg.hpp"

#include "base/bindings.hpp"
#include "base/choices.hpp"
#include "base/operands.hpp"

namespace cutwater::python {
namespace {

using namespace linalg;

Triangle triangle_of(bool upper) { return upper ? Triangle::upper : Triangle::lower; }

Basis basis_of(bool complete) { return complete ? Basis::complete : Basis::reduced; }

Array norm_of_matrices(const Array& x, nb::handle order, bool keepdims) {
  const NormOrder chosen =
      nb::isinstance<nb::str>(order)
          ? NormOrder(choose<NamedNorm>("`ord`", nb::cast<std::string_view>(order),
                                        {{"fro", NamedNorm::frobenius}, {"nuc", NamedNorm::nuclear}}))
          : NormOrder(expect_number(order, DType::float64).typed(DType::float64).to_double());
  return in_call([&] { return matrix_norm(x, chosen, keepdims); });
}

Array norm_of_vectors(const Array& x, const std::optional<Axes>& axes, bool keepdims, double order) {
  return vector_norm(x, {axes, keepdims}, order);
}

template <Array (*function)(const Array&, const std::optional<Operand>&)>
Array with_cutoff(const Array& x, nb::handle rtol) {
  const auto cutoff =
      rtol.is_none() ? std::nullopt : std::optional(expect_operand("rtol", rtol, DType::float64));
  return in_call([&] { return function(x, cutoff); });
}

nb::tuple least_squares(const Array& a, const Array& b, std::optional<double> rcond) {
  LeastSquares fit = in_call([&] { return lstsq(a, b, rcond); });
  return nb::make_tuple(std::move(fit.solution), std::move(fit.residuals), fit.rank,
                        std::move(fit.singular_values));
}

template <class Function>
nb::tuple as_pair(const Function& function) {
  auto [first, second] = in_call(function);
  return nb::make_tuple(std::move(first), std::move(second));
}

nb::tuple singular_factors(const Array& x, bool complete) {
  auto [u, s, vh] = in_call([&] { return svd(x, basis_of(complete)); });
  return nb::make_tuple(std::move(u), std::move(s), std::move(vh));
}

}  // namespace

void bind_linalg(nb::module_& module) {
  const auto def = [&](const char* name, auto function, const auto&... extra) {
    module.def(name, function, "x"_a, extra...);
  };
  const auto upper = "upper"_a;
  def("solve", solve, "targets"_a, as_call);
  def("inv", inv, as_call);
  def("matrix_power", matrix_power, "n"_a, as_call);
  def("det", det, as_call);
  def("eigvals", eigvals, as_call);
  def("svdvals", svdvals, as_call);
  def("svd", singular_factors, "complete"_a);
  def("matrix_rank", with_cutoff<matrix_rank>, "rtol"_a.none());
  def("pinv", with_cutoff<pinv>, "rtol"_a.none());
  def("lstsq", least_squares, "targets"_a, "rcond"_a.none());
  def("vector_norm", norm_of_vectors, "axes"_a.none(), "keepdims"_a, "order"_a, as_call);
  def("matrix_norm", norm_of_matrices, "order"_a, "keepdims"_a);
  def("slogdet", [](const Array& x) { return as_pair([&] { return slogdet(x); }); });
  def("eig", [](const Array& x) { return as_pair([&] { return eig(x); }); });
  def(
      "qr", [](const Array& x, bool complete) { return as_pair([&] { return qr(x, basis_of(complete)); }); },
      "complete"_a);
  def(
      "eigh", [](const Array& x, bool up) { return as_pair([&] { return eigh(x, triangle_of(up)); }); },
      upper);
  def(
      "eigvalsh", [](const Array& x, bool up) { return eigvalsh(x, triangle_of(up)); }, upper, as_call);
  def(
      "cholesky", [](const Array& x, bool up) { return cholesky(x, triangle_of(up)); }, upper, as_call);
}

}  // namespace cutwater::python
