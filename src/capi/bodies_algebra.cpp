// The bodies of the products, the linear algebra and the Fourier transforms.

#include "capi/invocation.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/einsum.hpp"
#include "cutwater/fft.hpp"
#include "cutwater/linalg.hpp"
#include "cutwater/products.hpp"

namespace cutwater::capi {

static linalg::Triangle read(Invocation& call, As<linalg::Triangle>) {
  return call.choice<linalg::Triangle>({"lower", "upper"});
}

static linalg::Basis read(Invocation& call, As<linalg::Basis>) {
  return call.choice<linalg::Basis>({"reduced", "complete"});
}

static linalg::NormOrder read(Invocation& call, As<linalg::NormOrder>) {
  if (call.peek().kind == CW_VALUE_TEXT) return call.choice<linalg::NamedNorm>({"fro", "nuc"});
  return call.next<double>();
}

static fft::Norm read(Invocation& call, As<fft::Norm>) {
  return call.choice<fft::Norm>({"backward", "ortho", "forward"});
}

static fft::Along read(Invocation& call, As<fft::Along>) {
  return {call.next<std::optional<std::int64_t>>(), call.next<std::int64_t>(), call.next<fft::Norm>()};
}

static fft::Across read(Invocation& call, As<fft::Across>) {
  return {call.next<std::optional<Shape>>(), call.next<std::optional<Axes>>(), call.next<fft::Norm>()};
}

namespace bodies {

void matmul(Invocation& call) { call.to(cutwater::matmul); }
void matmul_into(Invocation& call) { call.to(cutwater::matmul_into); }
void vecdot(Invocation& call) { call.to(cutwater::vecdot); }
void dot(Invocation& call) { call.to(cutwater::dot); }
void outer(Invocation& call) { call.to(cutwater::outer); }
void trace(Invocation& call) { call.to(cutwater::trace); }
void einsum(Invocation& call) { call.to(cutwater::einsum); }

void tensordot(Invocation& call) {
  call.to(
      +[](const Array& a, const Array& b, std::int64_t count) { return cutwater::tensordot(a, b, count); });
}

void tensordot_axes(Invocation& call) {
  call.to(+[](const Array& a, const Array& b, const Axes& of_a, const Axes& of_b) {
    return cutwater::tensordot(a, b, of_a, of_b);
  });
}

void solve(Invocation& call) { call.to(linalg::solve); }
void inv(Invocation& call) { call.to(linalg::inv); }
void matrix_power(Invocation& call) { call.to(linalg::matrix_power); }
void det(Invocation& call) { call.to(linalg::det); }
void cholesky(Invocation& call) { call.to(linalg::cholesky); }
void eigvalsh(Invocation& call) { call.to(linalg::eigvalsh); }
void eigvals(Invocation& call) { call.to(linalg::eigvals); }
void svdvals(Invocation& call) { call.to(linalg::svdvals); }
void matrix_rank(Invocation& call) { call.to(linalg::matrix_rank); }
void pinv(Invocation& call) { call.to(linalg::pinv); }
void vector_norm(Invocation& call) { call.to(linalg::vector_norm); }
void matrix_norm(Invocation& call) { call.to(linalg::matrix_norm); }
void norm(Invocation& call) { call.to(linalg::norm); }
void cross(Invocation& call) { call.to(linalg::cross); }

void slogdet(Invocation& call) {
  call.to(+[](const Array& array) {
    const auto [sign, logabsdet] = linalg::slogdet(array);
    return std::vector{sign, logabsdet};
  });
}

void qr(Invocation& call) {
  call.to(+[](const Array& array, linalg::Basis basis) {
    const auto [q, r] = linalg::qr(array, basis);
    return std::vector{q, r};
  });
}

void eigh(Invocation& call) {
  call.to(+[](const Array& array, linalg::Triangle triangle) {
    const auto [values, vectors] = linalg::eigh(array, triangle);
    return std::vector{values, vectors};
  });
}

void eig(Invocation& call) {
  call.to(+[](const Array& array) {
    const auto [values, vectors] = linalg::eig(array);
    return std::vector{values, vectors};
  });
}

void svd(Invocation& call) {
  call.to(+[](const Array& array, linalg::Basis basis) {
    const auto [u, s, vh] = linalg::svd(array, basis);
    return std::vector{u, s, vh};
  });
}

void lstsq(Invocation& call) {
  call.to(+[](const Array& a, const Array& b, std::optional<double> rtol) {
    const auto fit = linalg::lstsq(a, b, rtol);
    const Array rank = cutwater::full({}, fit.rank, DType::int64, Stream::current(a.device()));
    return std::vector{fit.solution, fit.residuals, rank, fit.singular_values};
  });
}

void fft(Invocation& call) { call.to(fft::fft); }
void ifft(Invocation& call) { call.to(fft::ifft); }
void rfft(Invocation& call) { call.to(fft::rfft); }
void irfft(Invocation& call) { call.to(fft::irfft); }
void hfft(Invocation& call) { call.to(fft::hfft); }
void ihfft(Invocation& call) { call.to(fft::ihfft); }
void fftn(Invocation& call) { call.to(fft::fftn); }
void ifftn(Invocation& call) { call.to(fft::ifftn); }
void rfftn(Invocation& call) { call.to(fft::rfftn); }
void irfftn(Invocation& call) { call.to(fft::irfftn); }
void fftfreq(Invocation& call) { call.to(fft::fftfreq); }
void rfftfreq(Invocation& call) { call.to(fft::rfftfreq); }
void fftshift(Invocation& call) { call.to(fft::fftshift); }
void ifftshift(Invocation& call) { call.to(fft::ifftshift); }

}  // namespace bodies
}  // namespace cutwater::capi
