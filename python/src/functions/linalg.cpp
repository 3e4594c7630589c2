#include "cutwater/linalg.hpp"

#include <initializer_list>

#include "base/bindings.hpp"
#include "base/choices.hpp"
#include "base/operands.hpp"
#include "base/records.hpp"
#include "cutwater/diagonals.hpp"
#include "cutwater/products.hpp"

namespace cutwater::python {
namespace {

using namespace linalg;

Triangle triangle_of(std::string_view name) {
  return choose<Triangle>(
      "`UPLO`", name,
      {{"L", Triangle::lower}, {"U", Triangle::upper}, {"l", Triangle::lower}, {"u", Triangle::upper}});
}

std::optional<NormOrder> order_of(nb::handle order) {
  if (order.is_none()) return {};
  if (!nb::isinstance<nb::str>(order))
    return expect_number(order, DType::float64).typed(DType::float64).to_double();
  return choose<NamedNorm>("`ord`", nb::cast<std::string_view>(order),
                           {{"fro", NamedNorm::frobenius}, {"nuc", NamedNorm::nuclear}});
}

std::optional<Operand> tolerance_of(std::string_view operation, nb::handle rtol) {
  return rtol.is_none() ? std::nullopt : std::optional(expect_operand(operation, rtol, DType::float64));
}

Array rank_of(const Array& x, nb::handle rtol) {
  const std::optional<Operand> tolerance = tolerance_of("matrix_rank", rtol);
  return in_call([&] { return matrix_rank(x, tolerance); });
}

Array pseudo_inverse(const Array& x, nb::handle rcond, nb::handle rtol) {
  if (!rcond.is_none() && !rtol.is_none())
    throw ValueError("pinv: `rcond` is NumPy's name for `rtol`. Give only one.");
  const std::optional<Operand> tolerance = tolerance_of("pinv", rtol.is_none() ? rcond : rtol);
  return in_call([&] { return pinv(x, tolerance); });
}

nb::tuple least_squares(const Array& a, const Array& b, std::optional<double> rcond) {
  LeastSquares fit = in_call([&] { return lstsq(a, b, rcond); });
  return nb::make_tuple(std::move(fit.solution), std::move(fit.residuals), fit.rank,
                        std::move(fit.singular_values));
}

Array norm_of_matrices(const Array& x, bool keepdims, nb::handle ord) {
  const NormOrder order = order_of(ord).value_or(NamedNorm::frobenius);
  return in_call([&] { return matrix_norm(x, order, keepdims); });
}

Array any_norm(const Array& x, nb::handle ord, const std::optional<Axes>& axes, bool keepdims) {
  const std::optional<NormOrder> order = order_of(ord);
  return in_call([&] { return norm(x, order, {axes, keepdims}); });
}

Array outer_of_vectors(const Array& a, const Array& b) {
  if (a.ndim() == 1 && b.ndim() == 1) return outer(a, b);
  throw ValueError(cat("linalg.outer takes vectors, got arrays of ", a.ndim(), " and ", b.ndim(),
                       " axes. cutwater.outer flattens them."));
}

void bind_systems(nb::module_& module) {
  const auto x = "x"_a;
  module.def("solve", solve, "x1"_a, "x2"_a, as_call,
             "The `x` with `x1 @ x == x2`. The stacks broadcast, and a vector is one column.");
  module.def("inv", inv, x, as_call, "The inverse of each matrix. A singular one is a LinAlgError.");
  module.def("matrix_power", matrix_power, x, "n"_a, as_call,
             "Each matrix to a whole power, which may be negative.");
  module.def("det", det, x, as_call, "The determinant of each matrix.");
  module.def(
      "slogdet",
      [type = def_tuple(module, "SlogdetResult", "sign logabsdet", "What `slogdet` gives.")](
          const Array& array) {
        auto [sign, logabsdet] = in_call([&] { return slogdet(array); });
        return type(std::move(sign), std::move(logabsdet));
      },
      x, "The sign of each determinant, and the logarithm of its magnitude.");
  module.def(
      "cholesky",
      [](const Array& array, bool upper) {
        return cholesky(array, upper ? Triangle::upper : Triangle::lower);
      },
      x, nb::kw_only(), "upper"_a = false, as_call,
      "The triangular factor of each Hermitian, positive definite matrix. Only that triangle is read.");
  module.def(
      "qr",
      [type = def_tuple(module, "QRResult", "Q R", "What `qr` gives.")](const Array& array,
                                                                        std::string_view mode) {
        const auto basis = choose<Basis>(
            "qr: `mode`", mode,
            {{"reduced", Basis::reduced}, {"complete", Basis::complete}, {"r", Basis::reduced}});
        auto [q, r] = in_call([&] { return qr(array, basis); });
        return mode == "r" ? nb::cast(std::move(r)) : type(std::move(q), std::move(r));
      },
      x, "mode"_a = "reduced",
      "Orthonormal columns times an upper triangle. \"complete\" makes Q square, and \"r\" gives R alone.");
}

void bind_spectra(nb::module_& module) {
  const auto x = "x"_a;
  const auto uplo = "UPLO"_a = "L";
  const auto rtol = "rtol"_a = nb::none();
  module.def(
      "eigh",
      [type = def_tuple(module, "EighResult", "eigenvalues eigenvectors", "What `eigh` gives.")](
          const Array& array, std::string_view triangle) {
        auto [values, vectors] = in_call([&] { return eigh(array, triangle_of(triangle)); });
        return type(std::move(values), std::move(vectors));
      },
      x, uplo, "The ascending eigenvalues of Hermitian matrices, and their eigenvectors as columns.");
  module.def(
      "eigvalsh",
      [](const Array& array, std::string_view triangle) { return eigvalsh(array, triangle_of(triangle)); }, x,
      uplo, as_call, "The ascending eigenvalues of Hermitian matrices, of which one triangle is read.");
  module.def(
      "eig",
      [type = def_tuple(module, "EigResult", "eigenvalues eigenvectors", "What `eig` gives.")](
          const Array& array) {
        auto [values, vectors] = in_call([&] { return eig(array); });
        return type(std::move(values), std::move(vectors));
      },
      x, "The complex eigenvalues of square matrices, and their eigenvectors as columns.");
  module.def("eigvals", eigvals, x, as_call,
             "The complex eigenvalues of square matrices, in no particular order.");
  module.def(
      "svd",
      [type = def_tuple(module, "SVDResult", "U S Vh", "What `svd` gives.")](
          const Array& array, bool full_matrices, bool compute_uv) {
        if (!compute_uv) return nb::cast(in_call([&] { return svdvals(array); }));
        auto [u, s, vh] =
            in_call([&] { return svd(array, full_matrices ? Basis::complete : Basis::reduced); });
        return type(std::move(u), std::move(s), std::move(vh));
      },
      x, "full_matrices"_a = true, "compute_uv"_a = true,
      "Orthonormal columns, times descending singular values, times orthonormal rows.");
  module.def("svdvals", svdvals, x, as_call, "The descending singular values of each matrix.");
  module.def("matrix_rank", rank_of, x, nb::kw_only(), rtol,
             "How many singular values exceed `rtol` times the largest.");
  module.def("pinv", pseudo_inverse, x, "rcond"_a = nb::none(), nb::kw_only(), rtol,
             "The pseudo-inverse, with singular values up to `rtol` times the largest taken as zero.");
  module.def("lstsq", least_squares, "a"_a, "b"_a, "rcond"_a = nb::none(),
             "The shortest `x` that brings `a @ x` nearest to `b`, the squared residuals, the rank and the "
             "singular values.");
}

void bind_norms(nb::module_& module) {
  const auto x = "x"_a;
  const auto axis = "axis"_a = nb::none();
  const auto keepdims = "keepdims"_a = false;
  module.def(
      "vector_norm",
      [](const Array& array, const std::optional<Axes>& axes, bool keep, double order) {
        return vector_norm(array, {axes, keep}, order);
      },
      x, nb::kw_only(), axis, keepdims, "ord"_a = 2, as_call,
      "The norm of the elements over the axes, deferred.");
  module.def("matrix_norm", norm_of_matrices, x, nb::kw_only(), keepdims, "ord"_a.none() = "fro",
             "The norm of each matrix: \"fro\", \"nuc\", or 1, 2, `inf` or the negative of one.");
  module.def(
      "norm", any_norm, x, "ord"_a = nb::none(), axis, keepdims,
      "A `vector_norm` over one axis or a `matrix_norm` over two. By default, the flattened array's length.");
}

}  // namespace

void bind_linalg(nb::module_& parent) {
  nb::module_ module = parent.def_submodule("linalg", "Linear algebra on matrices, and on stacks of them.");
  for (const char* name : {"matmul", "matrix_transpose", "tensordot", "vecdot"})
    module.attr(name) = parent.attr(name);
  module.attr("LinAlgError") = nb::module_::import_("cutwater.errors").attr("LinAlgError");
  bind_systems(module);
  bind_spectra(module);
  bind_norms(module);

  const auto x = "x"_a;
  const auto offset = "offset"_a = 0;
  module.def("cross", cross, "x1"_a, "x2"_a, nb::kw_only(), "axis"_a = -1, as_call,
             "The cross products of vectors of three elements.");
  module.def("outer", outer_of_vectors, "x1"_a, "x2"_a, as_call,
             "The matrix of the products of two vectors' elements.");
  module.def(
      "diagonal", [](const Array& array, std::int64_t k) { return diagonal(array, k, -2, -1); }, x,
      nb::kw_only(), offset, as_call, "A view of a diagonal of each matrix.");
  module.def(
      "trace",
      [](const Array& array, std::int64_t k, std::optional<DType> dtype) {
        return trace(array, k, -2, -1, dtype);
      },
      x, nb::kw_only(), offset, "dtype"_a = nb::none(), as_call, "The sum along a diagonal of each matrix.");
}

}  // namespace cutwater::python
