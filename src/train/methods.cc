// The table of methods. Each is defined beside its training code.
#include "robam/calibrate.h"
#include "robam/train.h"

namespace robam {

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
Method BpMethod();
Method OrthMethod();
Method AlignMethod();
Method SameMethod();
Method DiffMethod();
Method NoiseTrainedMethod();
Method DetectorMethod();

namespace {

std::vector<Method> WithSharedOptions(std::vector<Method> methods) {
  for (Method& method : methods) method.options.push_back(StrangersOption());
  return methods;
}

}  // namespace

const std::vector<Method>& Methods() {
  static const std::vector<Method> methods = WithSharedOptions({
      ExponentialMethod(),
      HebbianMethod(),
      HopfieldMethod(),
      MultipleTrainingMethod(),
      GeneticMethod(),
      MaxToleranceMethod(),
      PerceptronMethod(),
      MaxMarginMethod(),
      PseudoInverseMethod(),
      SraMethod(),
      BpMethod(),
      OrthMethod(),
      AlignMethod(),
      SameMethod(),
      DiffMethod(),
      NoiseTrainedMethod(),
      DetectorMethod(),
  });
  return methods;
}

}  // namespace robam
