// What the files of the extension robam._core share. The extension only converts: the package's
// Python files give it its interface, and python/robam/_core.pyi lists what is here.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <memory>
#include <optional>

#include "robam/media/pattern_files.h"
#include "robam/options.h"
#include "robam/recall.h"
#include "robam/record.h"

namespace robam::python {

namespace nb = nanobind;

void BindPatterns(nb::module_& module);
void BindModels(nb::module_& module);
void BindEdits(nb::module_& module);
void BindRecall(nb::module_& module);
void BindStudies(nb::module_& module);
void BindClassifier(nb::module_& module);

template <typename T>
using MatrixArgument = nb::ndarray<const T, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

template <typename T>
MatrixView<const T> ViewOf(const MatrixArgument<T>& array) {
  return {array.data(), array.shape(0), array.shape(1)};
}

// A NumPy array that takes over `values`, a vector or a Matrix.
template <typename Values>
nb::object Adopt(Values values, std::initializer_list<size_t> shape) {
  auto* owned = new Values(std::move(values));
  const nb::capsule owner(owned, [](void* held) noexcept { delete static_cast<Values*>(held); });
  using Element = std::remove_pointer_t<decltype(owned->data())>;
  return nb::cast(nb::ndarray<nb::numpy, Element>(owned->data(), shape, owner));
}
template <typename T>
nb::object ToArray(std::vector<T> values) {
  const size_t size = values.size();
  return Adopt(std::move(values), {size});
}
template <typename T>
nb::object ToArray(Matrix<T> values) {
  const size_t rows = values.rows(), cols = values.cols();
  return Adopt(std::move(values), {rows, cols});
}

// A read-only NumPy array over values that `owner` keeps alive.
template <typename Values>
nb::object Borrow(const Values& values, nb::handle owner) {
  using T = std::remove_pointer_t<decltype(values.data())>;
  return nb::cast(
      nb::ndarray<nb::numpy, const T>(values.data(), {values.rows(), values.cols()}, owner));
}

// A source's name; or, for an array, also NumPy's code for its type and its columns' headings.
using ArrayArgument = std::tuple<nb::object, std::string, std::vector<std::string>>;
// In place of an array it may have the bytes of a file, or a list of such sources of one picture.
using SourceArgument =
    std::pair<nb::bytes, std::optional<std::variant<nb::bytes, nb::list, ArrayArgument>>>;

// The result looks into the array, which the caller's arguments keep alive.
PatternSource PatternSourceOf(const SourceArgument& given);
void WarnOfReading(const std::vector<std::string>& warnings);

// The values are strings, float64 matrices and models.
Settings SettingsOf(const nb::dict& given);
// A FlagSpelling: "coding packed" becomes coding="packed", and "time-limit" alone `time_limit`.
std::string FlagAsKeyword(std::string_view text);
// Records become dicts.
nb::object ToPython(const Value& value);

// Releases the GIL for its lifetime. Use it in place of nanobind's guard, which aborts the process
// if Python exits while a daemon thread holds one.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

// For Py_AtExit: stops the work of daemon threads, before the statics that it uses are destroyed.
void StopWorkAtExit();

// Lets work that runs without the GIL answer Ctrl-C and report to a Python function.
class Watcher {
 public:
  explicit Watcher(nb::handle callback);
  Progress progress();
  // Throws what a signal handler or the callback raised, if either did.
  void Finish();

 private:
  void Step(std::string_view stage, double done, double total);
  bool StopRequested();
  // Runs `call` with the GIL, and keeps the exception that it sets if it returns false.
  void CallPython(const std::function<bool()>& call);

  nb::handle callback_;
  PyThreadState* state_;
  std::chrono::steady_clock::time_point last_report_, last_signal_check_;
  std::exception_ptr raised_;
  std::string stage_;  // The last before any exception.
};

// Runs work(progress) without the GIL. `callback` is None or takes (stage, done, total).
template <typename Work>
auto RunWatched(nb::handle callback, const Work& work) {
  Watcher watcher(callback);
  std::optional<decltype(work(Progress()))> result;
  try {
    const WithoutGil released;
    const Progress progress = watcher.progress();
    RunStoppable(progress.stop_requested, [&] { result.emplace(work(progress)); });
  } catch (...) {
    watcher.Finish();
    throw;
  }
  watcher.Finish();
  return std::move(*result);
}

}  // namespace robam::python
