"""How kernels are compiled with Numba and cached. It knows nothing of games."""
