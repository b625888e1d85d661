#pragma once

#include "transpiler/driver/pass_runner.h"
#include "transpiler/ir/request.h"

namespace adjoin {

/// The program whose root is the requested derivative. Throws `InputError` if there is none.
Program differentiate(const Request& request, const PassRunner& run, Purpose purpose);
/// Likewise, with the last steps, after which only the emitter can read the program.
Program differentiate_for_printing(const Request& request, const PassRunner& run);

}  // namespace adjoin
