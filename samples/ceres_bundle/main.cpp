// Bundle adjustment in Ceres, with a cost function from Adjoin and with one from Ceres's Jets.
#include <ceres/autodiff_cost_function.h>
#include <ceres/problem.h>
#include <ceres/sized_cost_function.h>
#include <ceres/solver.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
#include <vector>

#include "model.h"
#include "support/flags.h"
#include "support/inputs.h"
#include "support/json.h"
#include "support/timing.h"

namespace {

using bundle::camera_size, bundle::point_size, bundle::residual_size;
using Pixel = std::array<double, residual_size>;

class AdjoinCost : public ceres::SizedCostFunction<residual_size, camera_size, point_size> {
 public:
  explicit AdjoinCost(Pixel observed) : observed_(observed) {}

  // NOLINTNEXTLINE(readability-identifier-naming): Ceres names it.
  bool Evaluate(const double* const* blocks, double* residual, double** jacobians) const override {
    if (!jacobians) {
      bundle::reproject(blocks[0], blocks[1], observed_.data(), residual);
      return true;
    }
    double rows[residual_size][camera_size + point_size];
    bundle::reproject_jacobian(blocks[0], blocks[1], observed_.data(), residual, rows[0]);
    // Ceres wants a matrix for each block, and none for a block that is held constant.
    for (int r = 0; r < residual_size; ++r) {
      if (jacobians[0]) std::copy_n(rows[r], camera_size, jacobians[0] + r * camera_size);
      if (jacobians[1])
        std::copy_n(rows[r] + camera_size, point_size, jacobians[1] + r * point_size);
    }
    return true;
  }

 private:
  Pixel observed_;
};

struct Reprojection {
  Pixel observed;

  template <class T>
  bool operator()(const T* camera, const T* point, T* residual) const {
    bundle::reproject(camera, point, observed.data(), residual);
    return true;
  }
};
using JetCost = ceres::AutoDiffCostFunction<Reprojection, residual_size, camera_size, point_size>;

/// Cost function k is that of point k / cameras in camera k % cameras.
using Costs = std::vector<std::unique_ptr<ceres::CostFunction>>;

struct Scene {
  std::vector<double> cameras, points;

  std::size_t camera_count() const { return cameras.size() / camera_size; }
  std::array<double*, 2> blocks(std::size_t k) {
    return {&cameras[k % camera_count() * camera_size], &points[k / camera_count() * point_size]};
  }
};

/// The cameras stand around the points. The first has no rotation.
Scene true_scene(std::uint64_t seed, int cameras, int points) {
  Scene scene{samples::input<double>(seed, 0, std::size_t(cameras) * camera_size, 0.5),
              samples::input<double>(seed, 1, std::size_t(points) * point_size, 1)};
  std::fill_n(scene.cameras.begin(), 3, 0.0);
  for (int c = 0; c < cameras; ++c) {
    double* camera = &scene.cameras[std::size_t(c) * camera_size];
    camera[5] += 5;
    camera[6] += 500;
  }
  return scene;
}

/// Sets `out` to each cost's residuals and Jacobians.
void evaluate(const Costs& costs, Scene& scene, std::vector<double>& out) {
  constexpr int stride = residual_size * (1 + camera_size + point_size);
  out.resize(costs.size() * stride);
  for (std::size_t k = 0; k < costs.size(); ++k) {
    double* residual = &out[k * stride];
    double* jacobians[] = {residual + residual_size, residual + residual_size * (1 + camera_size)};
    costs[k]->Evaluate(scene.blocks(k).data(), residual, jacobians);
  }
}

ceres::Solver::Summary solve(const Costs& costs, Scene scene) {
  ceres::Problem::Options borrowing;
  borrowing.cost_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
  ceres::Problem problem(borrowing);
  for (std::size_t k = 0; k < costs.size(); ++k)
    problem.AddResidualBlock(costs[k].get(), nullptr, scene.blocks(k).data(), 2);
  problem.SetParameterBlockConstant(scene.cameras.data());
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  return summary;
}

}  // namespace

int main(int argc, char** argv) {
  int cameras = 8, points = 200;
  samples::Flags flags;
  flags.add_count("--cameras", cameras, "cameras");
  flags.add_count("--points", points, "points, each seen by every camera");
  flags.parse(argc, argv);

  Scene scene = true_scene(flags.seed, cameras, points);
  Costs by_adjoin, by_jets;
  for (std::size_t k = 0; k < std::size_t(cameras) * points; ++k) {
    const Pixel noise = {samples::uniform(flags.seed, 2, k), samples::uniform(flags.seed, 3, k)};
    Pixel observed;
    bundle::reproject<double>(scene.blocks(k)[0], scene.blocks(k)[1], noise.data(),
                              observed.data());
    by_adjoin.push_back(std::make_unique<AdjoinCost>(observed));
    by_jets.push_back(std::make_unique<JetCost>(new Reprojection{observed}));
  }
  for (std::size_t i = camera_size; i < scene.cameras.size(); ++i)
    scene.cameras[i] += 0.05 * samples::uniform(flags.seed, 4, i);
  for (std::size_t i = 0; i < scene.points.size(); ++i)
    scene.points[i] += 0.1 * samples::uniform(flags.seed, 5, i);

  std::vector<double> found, expected;
  const auto with_adjoin = [&] { evaluate(by_adjoin, scene, found); };
  const auto with_jets = [&] { evaluate(by_jets, scene, expected); };
  with_adjoin();
  with_jets();
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (std::abs(found[i] - expected[i]) <= 1e-9 * (1 + std::abs(expected[i]))) continue;
    std::fprintf(stderr, "error: Adjoin gives %.17g where Jets give %.17g\n", found[i],
                 expected[i]);
    return 1;
  }

  if (flags.time) {
    const auto [adjoin_ms, jets_ms] = samples::least_milliseconds(with_adjoin, with_jets);
    samples::JsonObject times;
    times.add("adjoin_ms", adjoin_ms).add("jets_ms", jets_ms);
    times.add("adjoin_over_jets", adjoin_ms / jets_ms).print();
    return 0;
  }

  const ceres::Solver::Summary adjoin = solve(by_adjoin, scene), jets = solve(by_jets, scene);
  if (flags.json) {
    samples::JsonObject costs;
    costs.add("initial_cost", adjoin.initial_cost).add("adjoin_cost", adjoin.final_cost);
    costs.add("jets_cost", jets.final_cost).print();
  } else {
    std::printf("%zu observations, whose Jacobians agree\nAdjoin: %s\nJets:   %s\n",
                by_adjoin.size(), adjoin.BriefReport().c_str(), jets.BriefReport().c_str());
  }
  return adjoin.termination_type == ceres::CONVERGENCE ? 0 : 1;
}
