package cutwater;

/**
 * A complex operand, or an argument for {@code cuda::std::complex}, {@code float2} or {@code double2}.
 *
 * @param real the real part
 * @param imaginary the imaginary part
 */
public record Complex(double real, double imaginary) {}
