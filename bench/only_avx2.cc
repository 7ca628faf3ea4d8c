// Preloaded by `bench/run --avx2`, it takes the place of Highway's test of the processor. Older
// targets have higher bits.
#include <hwy/targets.h>

int64_t hwy::SupportedTargets() { return INT64_MAX & -HWY_AVX2; }
