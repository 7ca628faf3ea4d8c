// The table of methods. Each is defined beside its training code.
#include "robam/train.h"

namespace robam {

Method ExponentialMethod();
Method HebbianMethod();
Method MaxMarginMethod();
Method PseudoInverseMethod();
Method SraMethod();

const std::vector<Method>& Methods() {
  static const std::vector<Method> methods = {
      ExponentialMethod(), HebbianMethod(), MaxMarginMethod(), PseudoInverseMethod(), SraMethod(),
  };
  return methods;
}

}  // namespace robam
