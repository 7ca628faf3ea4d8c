// The table of methods. Each is defined beside its training code.
#include "robam/train.h"

namespace robam {

Method ExponentialMethod();
Method HebbianMethod();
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

const std::vector<Method>& Methods() {
  static const std::vector<Method> methods = {
      ExponentialMethod(), HebbianMethod(),       MultipleTrainingMethod(),
      GeneticMethod(),     MaxToleranceMethod(),  PerceptronMethod(),
      MaxMarginMethod(),   PseudoInverseMethod(), SraMethod(),
      BpMethod(),          OrthMethod(),          AlignMethod(),
      SameMethod(),        DiffMethod(),          NoiseTrainedMethod(),
      DetectorMethod(),
  };
  return methods;
}

}  // namespace robam
