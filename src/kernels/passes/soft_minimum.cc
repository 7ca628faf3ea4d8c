#include "kernels/passes/soft_minimum.h"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/passes/soft_minimum.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Adding d to weight (j, k) moves the margins of bit j and of bit k by d a_j b_k, pair by pair.
// With x = d / temperature their terms then sum to
//
//   mass cosh(x) - pull sinh(x),     mass = sum |term|,     pull = sum |term| a_j b_k,
//
// which is symmetric about its least point, atanh(pull / mass). We aim at pull / mass, which never
// overshoots it and keeps a step within one temperature. Between two signs there is no small step
// to take, so there we aim at the point itself.
void DescendSoftMinimumBlock(const SoftMinimumSweep& sweep, IndexRange rows, IndexRange cols) {
  const hn::CappedTag<float, PaddedPairs(1)> d;
  const size_t pairs = sweep.a_terms.cols(), lanes = hn::Lanes(d);
  const float temperature = sweep.temperature, full_scale = sweep.full_scale;
  const float lead_of_sign = std::tanh(1 / temperature);
  // A term keeps its bit's sign even if it underflows, so the patterns need not be read.
  const auto times_sign = [&](auto value, auto term)
                              HWY_ATTR { return hn::Xor(value, hn::And(term, hn::SignBit(d))); };
  const auto mass_of = [&](const float* terms) HWY_ATTR {
    auto masses = hn::Zero(d);
    for (size_t i = 0; i < pairs; i += lanes)
      masses = hn::Add(masses, hn::Abs(hn::LoadU(d, terms + i)));
    return hn::GetLane(hn::SumOfLanes(d, masses));
  };
  std::vector<float> b_masses;
  for (size_t k = cols.begin; k < cols.end; ++k)
    b_masses.push_back(mass_of(sweep.b_terms.Row(k).data()));
  for (size_t j = rows.begin; j < rows.end; ++j) {
    float* a_terms = sweep.a_terms.Row(j).data();
    float* weights = sweep.weights.Row(j).data();
    const double* stuck = sweep.stuck.empty() ? nullptr : sweep.stuck.Row(j).data();
    float a_mass = mass_of(a_terms);
    for (size_t k = cols.begin; k < cols.end; ++k) {
      if (stuck != nullptr && !std::isnan(stuck[k])) continue;
      float* b_terms = sweep.b_terms.Row(k).data();

      auto a_pulls = hn::Zero(d), b_pulls = hn::Zero(d);
      for (size_t i = 0; i < pairs; i += lanes) {
        const auto a_term = hn::LoadU(d, a_terms + i), b_term = hn::LoadU(d, b_terms + i);
        a_pulls = hn::Add(a_pulls, times_sign(a_term, b_term));
        b_pulls = hn::Add(b_pulls, times_sign(b_term, a_term));
      }
      const float mass = a_mass + b_masses[k - cols.begin];
      const float pull = hn::GetLane(hn::SumOfLanes(d, hn::Add(a_pulls, b_pulls)));
      float whole = 0;
      if (sweep.signs_only) {
        const float lead = std::abs(weights[k]) == 1 ? weights[k] * lead_of_sign
                                                     : std::tanh(weights[k] / temperature);
        whole = pull + mass * lead >= 0 ? 1 : -1;
      } else {
        const float aim = weights[k] + (mass > 0 ? temperature * pull / mass : 0);
        whole = std::nearbyint(std::min(std::max(aim, -full_scale), full_scale));
      }
      if (whole == weights[k]) continue;

      const float growth = std::exp((whole - weights[k]) / temperature);
      weights[k] = whole;
      const auto cosh = hn::Set(d, (growth + 1 / growth) / 2);
      const auto sinh = hn::Set(d, (growth - 1 / growth) / 2);
      for (size_t i = 0; i < pairs; i += lanes) {
        const auto a_term = hn::LoadU(d, a_terms + i), b_term = hn::LoadU(d, b_terms + i);
        const auto factor = hn::Sub(cosh, times_sign(sinh, hn::Xor(a_term, b_term)));
        hn::StoreU(hn::Mul(factor, a_term), d, a_terms + i);
        hn::StoreU(hn::Mul(factor, b_term), d, b_terms + i);
      }
      a_mass = mass_of(a_terms);
      b_masses[k - cols.begin] = mass_of(b_terms);
    }
  }
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(DescendSoftMinimumBlock);

void DescendSoftMinimum(const SoftMinimumSweep& sweep, IndexRange rows, IndexRange cols) {
  HWY_DYNAMIC_DISPATCH(DescendSoftMinimumBlock)(sweep, rows, cols);
}

}  // namespace robam::kernels
#endif
