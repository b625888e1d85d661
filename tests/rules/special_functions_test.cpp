// The rules in rules/special_functions.h, through generated code.
#include <cmath>

#include "rule_check.h"

#ifdef __cpp_lib_math_special_functions

// Orthogonal polynomials
RULE_TEST(SpecialFunctions, Hermite, double, std::hermite(5, x) + std::hermite(0, y),
          Point(0.7, 0.3), Point(-2.1, 0))
RULE_TEST(SpecialFunctions, Laguerre, double, std::laguerre(4, x) + std::laguerre(0, y),
          Point(0.7, 0.3), Point(0, 0).slopes(-4, 0))
RULE_TEST(SpecialFunctions, AssocLaguerre, double,
          std::assoc_laguerre(4, 2, x) + std::assoc_laguerre(0, 2, y), Point(0.7, 0.3))
RULE_TEST(SpecialFunctions, Legendre, double, std::legendre(4, x) + std::legendre(0, y),
          Point(0.7, 0.3), Point(1, 1).slopes(10, 0), Point(-1, -1).slopes(-10, 0))
RULE_TEST(SpecialFunctions, LegendreDerivative, double, adjoin::legendre_derivative(2, 6, x),
          Point(0.7), Point(-1))
RULE_TEST(SpecialFunctions, AssocLegendre, double,
          std::assoc_legendre(4, 1, x) + std::assoc_legendre(5, 2, y) +
              std::assoc_legendre(3, 3, z),
          Point(0.7, -0.3, 0.4))
RULE_TEST(SpecialFunctions, AssocLegendreAtTheEnds, double,
          std::assoc_legendre(3, 0, x) + std::assoc_legendre(2, 2, y) +
              std::assoc_legendre(1, 3, z),
          Point(1, -1, 1).slopes(6, 6, 0))
RULE_TEST(SpecialFunctions, SphLegendre, double,
          std::sph_legendre(3, 0, x) + std::sph_legendre(4, 1, y) + std::sph_legendre(2, 2, z),
          Point(0.7, 2.1, 1.2), Point(-0.7, 4.1, -1.2))
RULE_TEST(SpecialFunctions, SphLegendreAtThePole, double,
          std::sph_legendre(1, 1, x) + std::sph_legendre(2, 0, y),
          Point(0, 0).slopes(-std::sqrt(3 / (8 * M_PI)), 0))

// Bessel functions
RULE_TEST(SpecialFunctions, CylBesselJ, double,
          std::cyl_bessel_j(0.0, x) + std::cyl_bessel_j(0.5, y) + std::cyl_bessel_j(2.5, z),
          Point(0.7, 2.1, 4.4))
RULE_TEST(SpecialFunctions, CylBesselI, double,
          std::cyl_bessel_i(0.0, x) + std::cyl_bessel_i(0.5, y) + std::cyl_bessel_i(2.5, z),
          Point(0.7, 2.1, 4.4))
RULE_TEST(SpecialFunctions, CylBesselK, double,
          std::cyl_bessel_k(0.0, x) + std::cyl_bessel_k(2.5, y), Point(0.7, 2.1))
RULE_TEST(SpecialFunctions, CylNeumann, double, std::cyl_neumann(0.0, x) + std::cyl_neumann(2.5, y),
          Point(0.7, 2.1))
RULE_TEST(SpecialFunctions, SphBessel, double, std::sph_bessel(0, x) + std::sph_bessel(3, y),
          Point(0.7, 2.1))
RULE_TEST(SpecialFunctions, SphNeumann, double, std::sph_neumann(0, x) + std::sph_neumann(3, y),
          Point(0.7, 2.1))
RULE_TEST(SpecialFunctions, BesselAtZero, double,
          std::cyl_bessel_j(1.0, x) + std::cyl_bessel_i(0.0, y) + std::sph_bessel(1, z),
          Point(0, 0, 0).slopes(0.5, 0, 1.0 / 3))

// Elliptic integrals, with the points where the closed forms are 0 / 0: k = 0, nu = 0, nu = k^2
RULE_TEST(SpecialFunctions, CompEllint1, double, std::comp_ellint_1(x), Point(0.7), Point(-0.95),
          Point(0).slopes(0), Point(1e-9).slopes(1e-9 * M_PI / 4))
RULE_TEST(SpecialFunctions, CompEllint2, double, std::comp_ellint_2(x), Point(0.7), Point(-0.95),
          Point(0).slopes(0), Point(1e-9).slopes(-1e-9 * M_PI / 4))
RULE_TEST(SpecialFunctions, CompEllint3, double, std::comp_ellint_3(x, y), Point(0.7, 0.3),
          Point(-0.4, -30), Point(0.5, 0.25), Point(0, 0).slopes(0, M_PI / 4))
RULE_TEST(SpecialFunctions, Ellint1, double, std::ellint_1(x, y), Point(0.7, 1.1),
          Point(-0.4, -8.3), Point(0, 1.1))
RULE_TEST(SpecialFunctions, Ellint2, double, std::ellint_2(x, y), Point(0.7, 1.1),
          Point(-0.4, -8.3), Point(0, 1.1))
RULE_TEST(SpecialFunctions, Ellint3, double, std::ellint_3(x, y, z), Point(0.7, 0.3, 1.1),
          Point(-0.4, -2, -8.3), Point(0.5, 0.25, 2), Point(0.5, 0, 0.6))
RULE_TEST(SpecialFunctions, EllipticMoment, double, adjoin::elliptic_moment(1, 1, 3, x, y, z),
          Point(0.7, 0.3, 1.1), Point(-0.4, -2, -8.3))

// Beta, the exponential integral and zeta
RULE_TEST(SpecialFunctions, Beta, double, std::beta(x, y), Point(0.7, 2.1), Point(6, 0.4))
RULE_TEST(SpecialFunctions, Expint, double, std::expint(x), Point(0.7), Point(-2.1))
RULE_TEST(SpecialFunctions, RiemannZeta, double, std::riemann_zeta(x), Point(0.4), Point(3.5),
          Point(-3.3), Point(2).slopes(-0.9375482543158438),
          Point(0).slopes(-std::log(2 * M_PI) / 2), Point(-2).slopes(-0.03044845705839327))
RULE_TEST(SpecialFunctions, ZetaDerivative, double, adjoin::zeta_derivative(2, x), Point(0.4),
          Point(3.5), Point(-0.5), Point(-6.3))

RULE_TEST(SpecialFunctions, FloatPolynomial, float, std::legendre(3, x) * std::hermite(2, y),
          Point(0.7, 1.8))
RULE_TEST(SpecialFunctions, FloatBessel, float, std::cyl_bessel_j(1.5f, x), Point(2.1))
RULE_TEST(SpecialFunctions, FloatElliptic, float, std::ellint_1(x, y) + std::comp_ellint_2(z),
          Point(0.7, 1.1, 0.4))

#endif
