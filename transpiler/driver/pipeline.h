#pragma once

#include "transpiler/driver/pass_runner.h"
#include "transpiler/ir/request.h"

namespace adjoin {

/// The program whose root is the requested derivative. Throws `InputError` if there is none.
Program differentiate(const Request& request, const PassRunner& run, Purpose purpose);

}  // namespace adjoin
