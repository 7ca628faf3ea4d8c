// Every call of LAPACK goes through here.
#pragma once

#include <functional>
#include <memory>
#include <utility>

namespace robam::kernels {

// Runs `call` with OpenBLAS on one thread. Throws std::bad_alloc if OpenBLAS has no room to work.
//
// LAPACK cannot be stopped. So within a StopScope a call of many `flops` runs on a thread of its
// own, and on a request to stop it is left to finish unheeded. It must own all that it uses. The
// process waits for such a call before it exits.
void CallLapack(double flops, std::function<void()> call);

// Hands `data` to call(data) in that way, and returns it afterwards.
template <typename Data, typename Call>
Data CallLapackOn(double flops, Data data, Call call) {
  const auto shared = std::make_shared<Data>(std::move(data));
  CallLapack(flops, [shared, call] { call(*shared); });
  return std::move(*shared);
}

}  // namespace robam::kernels
