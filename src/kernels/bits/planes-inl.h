// Arithmetic on many whole numbers at once, each held across planes: plane b has bit b of them all.
// Included once for each of Highway's targets, hence the guard that toggles.
#if defined(ROBAM_KERNELS_PLANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ROBAM_KERNELS_PLANES_INL_H
#undef ROBAM_KERNELS_PLANES_INL_H
#else
#define ROBAM_KERNELS_PLANES_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>
#include <span>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Planes are added so many at a time.
inline constexpr size_t kAdderDepth = 5, kPlanesTogether = 1 << kAdderDepth;

template <typename V>
HWY_INLINE V Majority(V x, V y, V z) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return {_mm512_ternarylogic_epi32(x.raw, y.raw, z.raw, 0xe8)};
#else
  return hn::Or(hn::And(x, y), hn::And(hn::Xor(x, y), z));
#endif
}

// Adds two bits to the bit `sum`, and returns the carry.
template <typename V>
HWY_INLINE V AddBits(V x, V y, V& sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // Each overwrites its last operand, so the carry goes by the new sum and nothing is copied. With
  // the intrinsics GCC loads every plane twice.
  asm("vpternlogd $0x96, %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(y.raw));
  asm("vpternlogd $0xd4, %2, %1, %0" : "+v"(x.raw) : "v"(y.raw), "v"(sum.raw));
  return x;
#else
  const V carry = Majority(x, y, sum);
  sum = hn::Xor(sum, hn::Xor(x, y));
  return carry;
#endif
}

// Exchanges bit j of rows[k] with bit k of rows[j], within every lane.
template <typename D, int kShift = 4 * sizeof(hn::TFromD<D>)>
HWY_INLINE void TransposeBits(D d, hn::Vec<D>* rows) {
  using T = hn::TFromD<D>;
  const auto low = hn::Set(d, static_cast<T>(static_cast<T>(~T{0}) / ((1U << kShift) + 1)));
#pragma GCC unroll 32
  for (size_t k = 0; k < 8 * sizeof(T); ++k) {
    if ((k & kShift) != 0) continue;
    const auto differ = hn::And(hn::Xor(hn::ShiftRight<kShift>(rows[k]), rows[k + kShift]), low);
    rows[k] = hn::Xor(rows[k], hn::ShiftLeft<kShift>(differ));
    rows[k + kShift] = hn::Xor(rows[k + kShift], differ);
  }
  if constexpr (kShift > 1) TransposeBits<D, kShift / 2>(d, rows);
}

// One counter of at most a Lane's bits for each bit of kVectors vectors.
template <typename Lane, size_t kVectors>
class Counters {
 public:
  using Tag = hn::ScalableTag<Lane>;
  using Vector = hn::Vec<Tag>;
  using Plane = Vector[kVectors];
  static constexpr size_t kLaneBits = 8 * sizeof(Lane);

  // From kLaneBits planes that lie `stride` lanes apart. No counter will need more than `planes`.
  // The high ones go in `room`: were they a member, the compiler would keep all in memory.
  HWY_INLINE Counters(const Lane* start, size_t stride, size_t planes, Plane (&room)[kLaneBits])
      : stride_(stride), planes_(planes), high_(room) {
#pragma GCC unroll 16
    for (size_t b = 0; b < kLow; ++b) Load(start + b * stride, low_[b]);
    for (size_t b = kLow; b < planes; ++b) Load(start + b * stride, high_[b]);
  }

  // Adds the planes at those places, each 2^kWeight times. Their number is a multiple of
  // kPlanesTogether. This is Harley and Seal's tree of adders, at about one adder for each plane.
  template <size_t kWeight>
  HWY_INLINE void Add(const Lane* planes, std::span<const Lane> places) {
    const auto add = [&](size_t first, auto depth) HWY_ATTR __attribute__((always_inline)) {
      Plane carry;
      AddTree<kWeight, depth>(planes, &places[first], carry);
#pragma GCC unroll 8
      for (size_t b = depth + kWeight; b < kLow; ++b) Carry(carry, low_[b]);
      for (size_t b = kLow; b < planes_; ++b) Carry(carry, high_[b]);
    };
    // Twice as many at a time, since passing the carry on is slow.
    size_t first = 0;
    for (; first + 2 * kPlanesTogether <= places.size(); first += 2 * kPlanesTogether)
      add(first, std::integral_constant<size_t, kAdderDepth + 1>());
    if (first < places.size()) add(first, std::integral_constant<size_t, kAdderDepth>());
  }

  // Whether every counter is at least `least` and below `end`. Both must fit the planes.
  HWY_INLINE bool AllBetween(uint32_t least, uint32_t end) const {
    const Tag d;
    const Vector all = hn::Not(hn::Zero(d));
    Plane reach_least, reach_end;
#pragma GCC unroll 2
    for (size_t v = 0; v < kVectors; ++v) reach_least[v] = reach_end[v] = all;
    // From the lowest bit up: where a bound has a 1 the counter needs one, and else one suffices.
    const auto compare = [&](const Plane& plane, uint32_t bit, Plane& reach) HWY_ATTR {
      static constexpr uint32_t kSuffices[] = {~uint32_t{0}, 0};
      const Vector suffices = hn::BitCast(d, hn::Set(hn::ScalableTag<uint32_t>(), kSuffices[bit]));
#pragma GCC unroll 2
      for (size_t v = 0; v < kVectors; ++v) reach[v] = Majority(reach[v], plane[v], suffices);
    };
    const auto step = [&](const Plane& plane, size_t b) HWY_ATTR {
      compare(plane, least >> b & 1, reach_least);
      compare(plane, end >> b & 1, reach_end);
    };
#pragma GCC unroll 16
    for (size_t b = 0; b < kLow; ++b) step(low_[b], b);
    for (size_t b = kLow; b < planes_; ++b) step(high_[b], b);
    Vector between = all;
#pragma GCC unroll 2
    for (size_t v = 0; v < kVectors; ++v)
      between = hn::And(between, hn::AndNot(reach_end[v], reach_least[v]));
    return hn::AllTrue(d, hn::Eq(between, all));
  }

  // Lane k of `rows[b]` becomes the counter at bit b of that lane, in vector `v`.
  HWY_INLINE void Read(size_t v, Vector (&rows)[kLaneBits]) const {
#pragma GCC unroll 32
    for (size_t b = 0; b < kLow; ++b) rows[b] = low_[b][v];
#pragma GCC unroll 32
    for (size_t b = kLow; b < kLaneBits; ++b) rows[b] = b < planes_ ? high_[b][v] : hn::Zero(Tag());
    TransposeBits(Tag(), rows);
  }

 private:
  static constexpr size_t kLow = 9;  // These stay in registers, and suffice for 256 bits.

  static HWY_INLINE void Load(const Lane* from, Plane& plane) {
#pragma GCC unroll 2
    for (size_t v = 0; v < kVectors; ++v) plane[v] = hn::LoadU(Tag(), from + v * hn::Lanes(Tag()));
  }

  static HWY_INLINE void Carry(Plane& carry, Plane& plane) {
#pragma GCC unroll 2
    for (size_t v = 0; v < kVectors; ++v) {
      const Vector before = plane[v];
      plane[v] = hn::Xor(before, carry[v]);
      carry[v] = hn::And(before, carry[v]);
    }
  }

  // Adds 2^kDepth planes, all but for a carry that is worth so many of them.
  template <size_t kWeight, size_t kDepth>
  HWY_INLINE void AddTree(const Lane* planes, const Lane* places, Plane& carry) {
    if constexpr (kDepth == 2) {
      // Places are read a word at a time, since loads are what limits the speed.
      constexpr size_t kPerWord = 64 / kLaneBits;
      Plane four[4];
#pragma GCC unroll 2
      for (size_t first = 0; first < 4; first += kPerWord) {
        uint64_t word;
        std::memcpy(&word, places + first, sizeof word);
        asm("" : "+r"(word));  // Or the compiler would read them one by one after all.
#pragma GCC unroll 4
        for (size_t k = 0; k < kPerWord; ++k)
          Load(planes + stride_ * static_cast<Lane>(word >> kLaneBits * k), four[first + k]);
      }
#pragma GCC unroll 2
      for (size_t v = 0; v < kVectors; ++v) {
        // Three are added to each other first, so that fewer adders wait for the counter.
        const Vector first = AddBits(four[1][v], four[2][v], four[0][v]);
        const Vector second = AddBits(four[0][v], four[3][v], low_[kWeight][v]);
        carry[v] = AddBits(first, second, low_[kWeight + 1][v]);
      }
    } else {
      Plane other;
      AddTree<kWeight, kDepth - 1>(planes, places, carry);
      AddTree<kWeight, kDepth - 1>(planes, places + (1 << (kDepth - 1)), other);
#pragma GCC unroll 2
      for (size_t v = 0; v < kVectors; ++v)
        carry[v] = AddBits(carry[v], other[v], low_[kWeight + kDepth - 1][v]);
    }
  }

  size_t stride_, planes_;
  Plane low_[kLow];
  Plane* high_;
};

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
