"""Drivers that run the kernels on checked samples."""
