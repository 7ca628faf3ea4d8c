// Times what neither the command nor Python does alone. contender.py says how it is driven.
#include <algorithm>
#include <ctime>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <string>

#include "attack/attack.h"
#include "kernels/threads/parallel.h"
#include "robam/train.h"
#include "search/pattern_index.h"

namespace robam {
namespace {

class Worker {
 public:
  explicit Worker(std::map<std::string, std::string> arguments)
      : arguments_(std::move(arguments)),
        model_(std::make_shared<const Model>(LoadModel(arguments_.at("model")))) {
    if (!arguments_.contains("cues")) return;
    // The values of an .npy file are its end.
    cues_ = {std::stoul(arguments_.at("count")), model_->pairs().width(Side::kA)};
    const auto bytes = static_cast<std::streamsize>(cues_.size() * sizeof(float));
    std::ifstream file(arguments_.at("cues"), std::ios::binary);
    file.exceptions(std::ios::failbit);
    file.seekg(-bytes, std::ios::end).read(reinterpret_cast<char*>(cues_.data()), bytes);
  }

  // Does the job once and returns its seconds. If `answering`, it also writes the answer.
  double Run(bool answering) {
    answer_ = answering ? std::ofstream(arguments_.at("answer")) : std::ofstream();
    const std::string& job = arguments_.at("job");
    const double seconds = job == "recall" ? RecallAll()
                           : job == "pgd"  ? AttackAll()
                                           : TrainEpochs(job);
    answer_.close();
    return seconds;
  }

 private:
  double Now() const {
    timespec time{};
    clock_gettime(cpu_clock_ ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
  }

  template <typename Values>
  void Answer(const Values& values) {
    if (!answer_.is_open()) return;
    const std::vector<float> floats(values.begin(), values.end());
    answer_.write(reinterpret_cast<const char*>(floats.data()), floats.size() * sizeof(float));
  }

  double RecallAll() {
    const double start = Now();
    const Recalled recalled = Recall(*model_, {.a = cues_});
    const double seconds = Now() - start;
    Answer(recalled.states.b.values());
    return seconds;
  }

  // As Evaluate runs an attack, less the recall that follows it.
  double AttackAll() {
    const Pairs& pairs = model_->pairs();
    const double start = Now();
    const ChosenAttack chosen("pgd:eps=0.8,alpha=2,steps=20", *model_);
    const Target target{*model_, Side::kA};
    Matrix<float> cues(pairs.size(), pairs.width(Side::kA));
    kernels::ParallelFor(
        pairs.size(), EvenBatch(pairs, pairs.size()), [&](size_t begin, size_t end) {
          std::vector<size_t> some(end - begin);
          std::iota(some.begin(), some.end(), begin);
          const auto batch = chosen.attack->damage_cues(chosen.Job(target, some, 0, 0));
          std::ranges::copy(batch.values(), &cues(begin, 0));
        });
    const double seconds = Now() - start;
    Answer(cues.values());
    return seconds;
  }

  // The mean time from one epoch's report to the next, starting from the model's weights.
  double TrainEpochs(const std::string& method) {
    // Rounding errors grow from one rotation to the next, so answers are compared after the first.
    const bool one_epoch = method == "sra" && answer_.is_open();
    Settings settings{{"epochs", one_epoch ? "1" : arguments_.at("epochs")}};
    settings.emplace("start-from", model_);
    if (method == "sra") settings.insert({{"attempts", "1"}, {"lean", "0"}});
    std::vector<double> reports;
    const Progress progress{[&](std::string_view stage, double /*done*/, double /*total*/) {
      if (stage == "training" || stage == "rotating") reports.push_back(Now());
    }};
    // Train() would go on to certify the result.
    const Method& chosen = FindMethod(method);
    const Trained trained = chosen.train(
        {model_->pairs(), Options(method, chosen.options, std::move(settings)), 0, progress});
    if (method == "sra") {
      for (const MemoryTensor& layer : trained.memory->Tensors()) {
        Answer(Matrix<float>::From(layer.Copy()).values());
      }
    } else {
      Answer(trained.summary.history.at("loss"));
    }
    if (reports.size() >= 2) return (reports.back() - reports.front()) / (reports.size() - 1);
    if (!answer_.is_open()) throw InputError("training ended before a whole epoch was timed");
    return 0;
  }

  std::map<std::string, std::string> arguments_;
  bool cpu_clock_ = arguments_.at("clock") == "cpu";
  std::shared_ptr<const Model> model_;
  Matrix<float> cues_;
  std::ofstream answer_;
};

}  // namespace
}  // namespace robam

int main(int argc, char** argv) try {
  std::map<std::string, std::string> arguments;
  for (const std::string argument : std::span(argv, argc).subspan(1)) {
    arguments[argument.substr(0, argument.find('='))] = argument.substr(argument.find('=') + 1);
  }
  robam::Worker worker(std::move(arguments));
  std::cout << std::endl;
  std::string request;
  for (int threads = 0; std::cin >> request >> threads;) {
    robam::SetThreads(threads);
    std::cout << worker.Run(request == "answer") << std::endl;
  }
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
