// The table of methods. Each is defined beside its training code.
#include "robam/calibrate.h"
#include "robam/train.h"

namespace robam {

Method LookupMethod();
Method ExponentialMethod();
Method HebbianMethod();
Method HopfieldMethod();
Method PerceptronMethod();
Method MultipleTrainingMethod();
Method GeneticMethod();
Method MaxToleranceMethod();
Method MaxMarginMethod();
Method PseudoInverseMethod();
Method SraMethod();
std::vector<Method> BackpropMethods();
Method NoiseTrainedMethod();
Method DetectorMethod();

const std::vector<Method>& Methods() {
  static const std::vector<Method> methods = [] {
    const std::vector<Method> families[] = {
        {LookupMethod(), ExponentialMethod()},
        {HebbianMethod(), HopfieldMethod()},
        {MultipleTrainingMethod(), GeneticMethod(), MaxToleranceMethod()},
        {PerceptronMethod(), MaxMarginMethod(), PseudoInverseMethod()},
        {SraMethod()},
        BackpropMethods(),
        {NoiseTrainedMethod(), DetectorMethod()},
    };
    std::vector<Method> all;
    for (const auto& family : families) all.insert(all.end(), family.begin(), family.end());
    for (Method& method : all) method.options.push_back(StrangersOption());
    return all;
  }();
  return methods;
}

}  // namespace robam
