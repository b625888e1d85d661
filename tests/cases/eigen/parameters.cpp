// Matrices and views as listed parameters and results.
// link: eigen3
// builds: sanitized
#include <adjoin/adjoin.h>

#include <Eigen/Dense>

#include "check.h"

using adjoin::Lanes, Eigen::MatrixXd, Eigen::VectorXd, Eigen::Vector3d;

double form(const MatrixXd& a, const VectorXd& v) { return v.dot(a * v); }
ADJOIN_GRADIENT(form, a, v)
double form_grad(const MatrixXd& a, MatrixXd& da, const VectorXd& v, VectorXd& dv);
ADJOIN_FORWARD(form, v, return, width = 2)
double form_batch(const MatrixXd& a, const VectorXd& v, const Lanes<VectorXd, 2>& tv,
                  Lanes<double, 2>& tr);
ADJOIN_REVERSE(form, a, return, width = 2)
double form_seeds(const MatrixXd& a, Lanes<MatrixXd, 2>& da, const VectorXd& v,
                  const Lanes<double, 2>& seed);
ADJOIN_HESSIAN(form, v)
double form_hessian(const MatrixXd& a, const VectorXd& v, double* hessian);

VectorXd solved(const MatrixXd& a, VectorXd b) { return a.partialPivLu().solve(b); }
ADJOIN_FORWARD(solved, a, b, return)
VectorXd solved_forward(const MatrixXd& a, const MatrixXd& ta, VectorXd b, VectorXd tb,
                        VectorXd& tr);
ADJOIN_REVERSE(solved, a, b, return)
VectorXd solved_reverse(const MatrixXd& a, MatrixXd& da, VectorXd b, VectorXd& db,
                        const VectorXd& seed);

void outer(const Vector3d& v, MatrixXd& out) { out = v * v.transpose(); }
ADJOIN_FORWARD(outer, v, out)
void outer_forward(const Vector3d& v, const Vector3d& tv, MatrixXd& out, MatrixXd& tout);
ADJOIN_REVERSE(outer, v, out)
void outer_reverse(const Vector3d& v, Vector3d& dv, MatrixXd& out, MatrixXd& dout);

void square(const Eigen::Ref<const VectorXd>& in, Eigen::Ref<VectorXd> out) {
  out = in.cwiseAbs2();
}
ADJOIN_REVERSE(square, in, out)
void square_reverse(const Eigen::Ref<const VectorXd>& in, Eigen::Ref<VectorXd> din,
                    Eigen::Ref<VectorXd> out, Eigen::Ref<VectorXd> dout);

struct Body {
  Eigen::Quaterniond turn;
  std::vector<Vector3d> points;
  VectorXd masses;
};
double height(const Body& body) {
  double total = 0;
  for (int i = 0; i < body.masses.size(); ++i)
    total += body.masses[i] * (body.turn * body.points[i]).z();
  return total;
}
ADJOIN_GRADIENT(height, body)
double height_grad(const Body& body, Body& d_body);

double first_factor(MatrixXd a) {
  const Eigen::LLT<Eigen::Ref<MatrixXd>> in_place(a);
  return a(0, 0);
}
ADJOIN_GRADIENT(first_factor, a)
double first_factor_grad(MatrixXd a, MatrixXd& da);

template <class A, class B>
bool close(const A& a, const B& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() && (a - b).norm() < 1e-12;
}

int main() {
  MatrixXd a(3, 3);
  a << 1, 2, 0, 4, 1, -1, 0.5, 0, 3;
  const VectorXd v = Vector3d(0.3, -0.7, 1.1), w = Vector3d(1, 2, -1);
  const MatrixXd both = a + a.transpose(), inverse = a.inverse();

  MatrixXd da = adjoin::zero_like(a);
  VectorXd dv = adjoin::zero_like(v);
  CHECK_NEAR(form_grad(a, da, v, dv), form(a, v));
  CHECK(close(da, v * v.transpose()) && close(dv, both * v));
  VectorXd too_short(2);
  CHECK(check::throws<adjoin::Error>([&] { form_grad(a, da, v, too_short); }));

  Lanes<double, 2> slopes;
  form_batch(a, v, {{v, w}}, slopes);
  CHECK_NEAR(slopes[0], v.dot(both * v));
  CHECK_NEAR(slopes[1], w.dot(both * v));
  Lanes<MatrixXd, 2> das = {{adjoin::zero_like(a), adjoin::zero_like(a)}};
  form_seeds(a, das, v, {{1, -2}});
  CHECK(close(das[0], v * v.transpose()) && close(das[1], -2 * v * v.transpose()));
  MatrixXd hessian(3, 3);
  form_hessian(a, v, hessian.data());
  CHECK(close(hessian, both));

  VectorXd tangent;
  CHECK(close(solved_forward(a, both, v, w, tangent), inverse * v));
  CHECK(close(tangent, inverse * (w - both * inverse * v)));
  da.setZero();
  dv.setZero();
  solved_reverse(a, da, v, dv, w);
  CHECK(close(dv, inverse.transpose() * w) && close(da, -dv * (inverse * v).transpose()));

  MatrixXd out, tout;
  outer_forward(v, w, out, tout);
  CHECK(close(out, v * v.transpose()) && close(tout, w * v.transpose() + v * w.transpose()));
  MatrixXd fresh(1, 2), dout = a;
  Vector3d dfixed = Vector3d::Zero();
  outer_reverse(v, dfixed, fresh, dout);
  CHECK(close(dfixed, both * v) && close(dout, MatrixXd::Zero(1, 2)));

  MatrixXd data = a;
  da.setZero();
  da.col(2) = w;
  square_reverse(data.col(0), da.col(0), data.col(2), da.col(2));
  CHECK(close(da.col(0), 2 * a.col(0).cwiseProduct(w)) && da.col(2).isZero());

  da.setZero();
  first_factor_grad(4 * MatrixXd::Identity(3, 3), da);
  CHECK_NEAR(da(0, 0), 0.25);

  const Body body{Eigen::Quaterniond::Identity(), {v, w}, Eigen::Vector2d(2, 5)};
  Body d_body = adjoin::zero_like(body);
  height_grad(body, d_body);
  CHECK(close(d_body.masses, Eigen::Vector2d(v.z(), w.z())));
  CHECK(close(d_body.points[1], Vector3d(0, 0, 5)));
  CHECK_NEAR(d_body.turn.x(), 2 * (2 * v.y() + 5 * w.y()));
  return check::status();
}
