"""What every function shares: types, arguments and layouts."""
