// The table of methods. Each is defined in a file of its own.
#include "robam/train.h"

namespace robam {

Method ExponentialMethod();
Method HebbianMethod();

const std::vector<Method>& Methods() {
  static const std::vector<Method> methods = {
      ExponentialMethod(),
      HebbianMethod(),
  };
  return methods;
}

}  // namespace robam
