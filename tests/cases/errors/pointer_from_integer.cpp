// An address goes through an integer, where it cannot be followed.
#include <adjoin/adjoin.h>

#include <cstdint>

double g(double x) {
  double square = x * x;
  const auto address = reinterpret_cast<std::uintptr_t>(&square);
  return *reinterpret_cast<double*>(address);  // error: conversion
}

ADJOIN_GRADIENT(g, x)
double g_gradient(double x, double& dx);
