#pragma once

#include <adjoin/adjoin.h>

double a_grad(double x, double& dx);
double b_grad(double x, double& dx);
double library_grad(double x, double& dx);
